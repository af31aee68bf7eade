// Recognises common formats that Trainmark does not read, so that an error can name them.

#ifndef TRAINMARK_COMMON_FORMATS_FOREIGN_H_
#define TRAINMARK_COMMON_FORMATS_FOREIGN_H_

#include <string_view>

#include "absl/status/status.h"

namespace trainmark {

// Each takes the first 512 bytes of a file, or more. If it knows the format, it returns bad input
// that names it and says how to convert the file. Otherwise it returns OK.
absl::Status RefuseForeignImage(std::string_view start);
absl::Status RefuseForeignTable(std::string_view start);
absl::Status RefuseForeignText(std::string_view start);

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_FORMATS_FOREIGN_H_
