// Parses one line of Criteo's click logs: a label, 13 integer counts (the dense features), and 26
// hexadecimal ids (the sparse features, one per embedding table).

#ifndef TRAINMARK_WORKLOADS_DLRM_DATA_ROW_H_
#define TRAINMARK_WORKLOADS_DLRM_DATA_ROW_H_

#include <array>
#include <cstdint>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"

namespace trainmark::dlrm {

inline constexpr int kDenseFeatures = 13;
inline constexpr int kTables = 26;

// Prepared data stores rows in exactly this layout. An empty field is parsed as 0.
struct Row {
  int32_t label;
  std::array<float, kDenseFeatures> counts;
  std::array<uint32_t, kTables> ids;
};
static_assert(sizeof(Row) == 160);

// How a text file is formatted.
struct Dialect {
  char separator = '\t';
  bool labelled = true;
  bool has_header = false;
  bool trailing_separator = false;
  // For a header that has other columns too, or has them in another order: how many columns there
  // are, and the result of FindColumns. Otherwise 0 and empty.
  int columns = 0;
  std::vector<int> positions = {};
};

// The following functions take a line without its line feed.

// Whether the line has nothing but spaces and separators.
bool IsBlank(std::string_view line);
// `line` must be the first line of the file that is not blank.
absl::StatusOr<Dialect> DetectDialect(std::string_view line);
// Ignores spaces and quotes around a field. An error names the bad field.
absl::Status ParseRow(std::string_view line, const Dialect& dialect, Row& row);

}  // namespace trainmark::dlrm

#endif  // TRAINMARK_WORKLOADS_DLRM_DATA_ROW_H_
