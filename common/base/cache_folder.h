// Where prepared data is kept if --cache does not say.

#ifndef TRAINMARK_COMMON_BASE_CACHE_FOLDER_H_
#define TRAINMARK_COMMON_BASE_CACHE_FOLDER_H_

#include <cstdlib>

#include "absl/strings/string_view.h"
#include "common/base/files.h"

namespace trainmark {

// Returns an empty path if the environment names no home folder.
inline Path DefaultCacheFolder() {
  const auto folder = [](const char* variable) {
    return Path(absl::NullSafeStringView(std::getenv(variable)));
  };
  if (!folder("TRAINMARK_CACHE").empty()) return folder("TRAINMARK_CACHE") / "data";
  if (!folder("XDG_CACHE_HOME").empty()) return folder("XDG_CACHE_HOME") / "trainmark/data";
  return folder("HOME").empty() ? "" : folder("HOME") / ".cache/trainmark/data";
}

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_BASE_CACHE_FOLDER_H_
