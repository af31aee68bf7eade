// Finds the files within an uncompressed tar archive, so that they can be read in place. It takes
// the ustar, GNU and pax forms.

#ifndef TRAINMARK_COMMON_FORMATS_TAR_H_
#define TRAINMARK_COMMON_FORMATS_TAR_H_

#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"

namespace trainmark {

inline constexpr size_t kMaxTarNameBytes = 4096;

struct TarMember {
  std::string name;  // Relative, with slashes between folders, and without "." or ".." in it.
  std::string_view contents;  // A view into the archive.
};

// Returns the archive's files in the order in which they are stored. A hard link has the contents
// of its target. A symbolic link, a sparse file and an archive that is cut short are bad input.
absl::StatusOr<std::vector<TarMember>> ParseTar(std::string_view archive);

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_FORMATS_TAR_H_
