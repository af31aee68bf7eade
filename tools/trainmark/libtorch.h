// Finds the LibTorch that a bundle runs on.

#ifndef TRAINMARK_TOOLS_TRAINMARK_LIBTORCH_H_
#define TRAINMARK_TOOLS_TRAINMARK_LIBTORCH_H_

#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "common/base/files.h"

namespace trainmark::cli {

// Takes the folder that the setting TRAINMARK_LIBTORCH names, or else asks the python3 on the PATH
// where its torch is. Any version but `wanted` is bad input.
absl::StatusOr<Path> FindLibTorch(std::string_view wanted);

// The value of LD_LIBRARY_PATH with which that LibTorch, and the CUDA libraries that were installed
// with it, come before any others. What the variable holds now follows, since it may name the
// driver.
std::string LibraryPath(const Path& libtorch);

}  // namespace trainmark::cli

#endif  // TRAINMARK_TOOLS_TRAINMARK_LIBTORCH_H_
