#include <cmath>
#include "absl/strings/str_split.h"
#include "common/testing/fuzzing.h"
#include "workloads/dlrm/data/row.h"

namespace trainmark {

void Fuzz(std::string_view input) {
  const absl::StatusOr<dlrm::Dialect> dialect =
      dlrm::DetectDialect(input.substr(0, input.find('\n')));
  if (!Accepted(dialect.status())) return;
  for (const std::string_view line : absl::StrSplit(input, '\n')) {
    dlrm::Row row;
    if (dlrm::IsBlank(line) || !Accepted(dlrm::ParseRow(line, *dialect, row))) continue;
    ABSL_CHECK(row.label == 0 || row.label == 1);
    for (const float count : row.counts) ABSL_CHECK(std::isfinite(count));
  }
}

}  // namespace trainmark
