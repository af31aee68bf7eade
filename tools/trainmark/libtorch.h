// Finds the LibTorch that a bundle runs on.

#ifndef TRAINMARK_TOOLS_TRAINMARK_LIBTORCH_H_
#define TRAINMARK_TOOLS_TRAINMARK_LIBTORCH_H_

#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "common/base/files.h"

namespace trainmark::cli {

// Returns the torch folder that a self-contained bundle in `bundle` carries. For any other bundle
// it is the one that the environment variable TRAINMARK_LIBTORCH names or, if that is unset, the
// one that the python3 on the PATH would import. Any version but `wanted` is bad input.
absl::StatusOr<Path> FindLibTorch(const Path& bundle, std::string_view wanted);

// Returns an LD_LIBRARY_PATH that puts `libtorch`, and the CUDA libraries installed with it, first.
// The variable's current value is appended, since the driver may be found only there.
std::string LibraryPath(const Path& libtorch);

}  // namespace trainmark::cli

#endif  // TRAINMARK_TOOLS_TRAINMARK_LIBTORCH_H_
