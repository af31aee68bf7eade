#include "common/checkpoint/manifest_text.h"

#include <algorithm>
#include <string_view>

#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "common/base/sha256.h"
#include "common/base/status_macros.h"
#include "common/config/text_format.h"

namespace trainmark {
namespace {

constexpr std::string_view kChecksumPrefix = "# sha256 ";

}  // namespace

std::string FormatManifest(const Manifest& manifest) {
  const std::string text = ToTextProto(manifest);
  return absl::StrCat(kChecksumPrefix, Sha256().Add(text).Finish(), "\n", text);
}

absl::StatusOr<Manifest> ParseManifest(const std::string& text) {
  if (std::string_view rest = text; absl::ConsumePrefix(&rest, kChecksumPrefix)) {
    const size_t end = std::min(rest.find('\n'), rest.size());
    if (rest.substr(0, end) != Sha256().Add(absl::ClippedSubstr(rest, end + 1)).Finish()) {
      return absl::DataLossError("its manifest does not match its checksum");
    }
  }
  Manifest manifest;
  TM_RETURN_IF_ERROR(ParseTextProto(text, "its manifest", UnknownKeys::kSkip, manifest));
  return manifest;
}

}  // namespace trainmark
