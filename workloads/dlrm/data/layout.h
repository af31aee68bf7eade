// Finds the Criteo files in a folder, and divides their rows between training and validation.

#ifndef TRAINMARK_WORKLOADS_DLRM_DATA_LAYOUT_H_
#define TRAINMARK_WORKLOADS_DLRM_DATA_LAYOUT_H_

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "common/base/files.h"

namespace trainmark::dlrm {

// What a Part holds. Parts are concatenated in the order of these values.
enum class Role { kTraining, kDay, kValidation, kUnlabelled };

// The files that share a stem: "train", "val", "test" or "day_<n>".
struct Part {
  std::string stem;
  Role role = Role::kDay;
  Path text = {};
  // torchrec's arrays.
  Path dense = {};
  Path labels = {};
  Path sparse = {};
  Path multi_hot = {};
};

// Returns at least one part, sorted by role and then by day. File names are not case-sensitive. If
// `data` is a single file, it is read as the text of one day, unless its name marks it as
// validation.
absl::StatusOr<std::vector<Part>> FindParts(const Path& data);

// Returns bad input if there is a gap between the days, or if `data` has a file that is named after
// a day but is not read, such as day_3.zip. With `wants_terabyte`, data that has several days must
// have all 24.
absl::Status CheckNoDayIsMissing(const Path& data, std::span<const Part> parts,
                                 bool wants_terabyte);

// Lists the parts for a message, as in "day_0, day_1, val".
std::string DescribeParts(std::span<const Part> parts);

// Row counts. In the concatenated parts, the validation rows directly follow the training rows.
struct Split {
  int64_t training = 0;
  int64_t validation = 0;
};

// Validation uses the validation part if there is one. Otherwise it uses the first half of the last
// day, as in MLPerf, or the last tenth if there is only one part. `rows` is each part's row count.
Split SplitRows(std::span<const Part> parts, std::span<const int64_t> rows);

}  // namespace trainmark::dlrm

#endif  // TRAINMARK_WORKLOADS_DLRM_DATA_LAYOUT_H_
