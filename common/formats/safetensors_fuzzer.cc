#include "common/formats/safetensors.h"
#include "common/testing/fuzzing.h"

namespace trainmark {

void Fuzz(std::string_view input) {
  const absl::StatusOr<Safetensors> file = ParseSafetensors(input);
  if (!Accepted(file.status())) return;
  for (const auto& [name, tensor] : file->tensors) {
    CheckLiesWithin(tensor.bytes, input);
    size_t size = 1;
    for (const int64_t side : tensor.shape) size *= side;
    ABSL_CHECK_LE(size, tensor.bytes.size());
  }
}

}  // namespace trainmark
