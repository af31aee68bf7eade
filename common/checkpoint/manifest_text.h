// A checkpoint's manifest as it is stored: a text proto below a line with its checksum.

#ifndef TRAINMARK_COMMON_CHECKPOINT_MANIFEST_TEXT_H_
#define TRAINMARK_COMMON_CHECKPOINT_MANIFEST_TEXT_H_

#include <string>

#include "absl/status/statusor.h"
#include "common/checkpoint/manifest.pb.h"

namespace trainmark {

std::string FormatManifest(const Manifest& manifest);

// The checksum is optional. Damage that hides it is confined to the line that holds it.
absl::StatusOr<Manifest> ParseManifest(const std::string& text);

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_CHECKPOINT_MANIFEST_TEXT_H_
