// The safetensors format: an 8-byte length, a JSON header, and the tensors' bytes in row-major
// order.

#ifndef TRAINMARK_COMMON_FORMATS_SAFETENSORS_H_
#define TRAINMARK_COMMON_FORMATS_SAFETENSORS_H_

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "common/base/files.h"

namespace trainmark {

struct RawTensor {
  std::string dtype;  // As the format spells it: "F32", "BF16", "I64", ...
  std::vector<int64_t> shape;
  std::string_view bytes = {};
};

struct Safetensors {
  std::map<std::string, RawTensor> tensors;
  std::map<std::string, std::string> metadata;
};

// Parses the contents of a file. The returned tensors point into `file`, and each is checked to
// have as many bytes as its shape needs.
absl::StatusOr<Safetensors> ParseSafetensors(std::string_view file);

// Writes atomically.
absl::Status WriteSafetensors(const Safetensors& contents, const Path& path);

// Like the above, for tensors that are not in memory at once. Their `bytes` are ignored, and
// `append` is called to write those of each tensor in turn.
absl::Status WriteSafetensors(
    const Safetensors& contents, const Path& path,
    absl::FunctionRef<absl::Status(const std::string& name, File&)> append);

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_FORMATS_SAFETENSORS_H_
