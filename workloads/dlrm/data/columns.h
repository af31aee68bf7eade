// Finds Criteo's columns by the names in a header, among any others.

#ifndef TRAINMARK_WORKLOADS_DLRM_DATA_COLUMNS_H_
#define TRAINMARK_WORKLOADS_DLRM_DATA_COLUMNS_H_

#include <span>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"

namespace trainmark::dlrm {

inline constexpr int kMaxColumns = 10'000;

// Returns the positions in `names` of the label, if there is one, of the 13 counts and of the 26
// ids. The counts are 13 columns whose names differ only in a consecutive number at the end, such
// as I1 to I13 or int_0 to int_12, and likewise the ids. The result is empty if there are no such
// columns.
absl::StatusOr<std::vector<int>> FindColumns(std::span<const std::string_view> names);

}  // namespace trainmark::dlrm

#endif  // TRAINMARK_WORKLOADS_DLRM_DATA_COLUMNS_H_
