#include "common/checkpoint/manifest_text.h"
#include "common/testing/fuzzing.h"

namespace trainmark {

void Fuzz(std::string_view input) {
  const absl::StatusOr<Manifest> manifest = ParseManifest(std::string(input));
  if (absl::IsDataLoss(manifest.status()) || !Accepted(manifest.status())) return;
  const std::string text = FormatManifest(*manifest);
  ABSL_CHECK_EQ(FormatManifest(ParseManifest(text).value()), text);
}

}  // namespace trainmark
