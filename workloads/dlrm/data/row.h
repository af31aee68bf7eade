// One line of Criteo's click logs: a label, 13 counts, and 26 ids in hexadecimal.

#ifndef TRAINMARK_WORKLOADS_DLRM_DATA_ROW_H_
#define TRAINMARK_WORKLOADS_DLRM_DATA_ROW_H_

#include <array>
#include <cstdint>
#include <string_view>

#include "absl/status/status.h"
#include "absl/status/statusor.h"

namespace trainmark::dlrm {

inline constexpr int kCounts = 13;
inline constexpr int kTables = 26;

// This is also how prepared data stores it. An empty field is 0.
struct Row {
  int32_t label;
  std::array<float, kCounts> counts;
  std::array<uint32_t, kTables> ids;
};
static_assert(sizeof(Row) == 160);

struct Dialect {
  char separator = '\t';
  bool labelled = true;
  bool has_header = false;
  bool trailing_separator = false;
};

// These take a line without its line feed.

// Whether it has nothing but spaces and separators.
bool IsBlank(std::string_view line);
// From a file's first line that is not blank.
absl::StatusOr<Dialect> DetectDialect(std::string_view line);
// Spaces and quotes around a field do not count. An error names the field.
absl::Status ParseRow(std::string_view line, const Dialect& dialect, Row& row);

}  // namespace trainmark::dlrm

#endif  // TRAINMARK_WORKLOADS_DLRM_DATA_ROW_H_
