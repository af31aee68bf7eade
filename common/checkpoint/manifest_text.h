// The stored form of a checkpoint's manifest: a comment line with a checksum, and then a text
// proto.

#ifndef TRAINMARK_COMMON_CHECKPOINT_MANIFEST_TEXT_H_
#define TRAINMARK_COMMON_CHECKPOINT_MANIFEST_TEXT_H_

#include <string>

#include "absl/status/statusor.h"
#include "common/checkpoint/manifest.pb.h"

namespace trainmark {

std::string FormatManifest(const Manifest& manifest);

// The checksum line is optional. Damage that makes the line unrecognizable therefore goes
// unnoticed, but is harmless if it is confined to that line.
absl::StatusOr<Manifest> ParseManifest(const std::string& text);

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_CHECKPOINT_MANIFEST_TEXT_H_
