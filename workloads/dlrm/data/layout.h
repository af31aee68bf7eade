// Which files of a folder are Criteo data, and which of their rows train and validate.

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

// In the order in which their rows follow each other.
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

// In order, and at least one. Letter case does not count. A file by itself is text: of one day,
// unless it is named for validation.
absl::StatusOr<std::vector<Part>> FindParts(const Path& data);

// Bad input if a day is missing between the others, or if `data` has a file for it that is not
// read. With `wants_terabyte`, data of several days must have all 24 of Criteo's.
absl::Status CheckNoDayIsMissing(const Path& data, std::span<const Part> parts,
                                 bool wants_terabyte);

// For people: "day_0, day_1, val".
std::string DescribeParts(std::span<const Part> parts);

// Of all the parts' rows, the first `training` train and the next `validation` validate.
struct Split {
  int64_t training = 0;
  int64_t validation = 0;
};

// A part that is for validation validates. Failing that, the first half of the last of several days
// does, as in MLPerf, or the last tenth of a single part. `rows` are those of each part.
Split SplitRows(std::span<const Part> parts, std::span<const int64_t> rows);

}  // namespace trainmark::dlrm

#endif  // TRAINMARK_WORKLOADS_DLRM_DATA_LAYOUT_H_
