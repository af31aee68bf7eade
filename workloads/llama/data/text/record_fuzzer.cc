#include <string_view>

#include "common/testing/fuzzing.h"
#include "workloads/llama/data/text/record.h"

namespace trainmark {

void Fuzz(std::string_view input) {
  llama::RecordParser parser;
  const auto record = parser.Parse(input);
  if (!Accepted(record.status())) return;
  ABSL_CHECK_EQ(record->text.has_value() + record->input.has_value() + record->tokens.has_value(),
                1);
  ABSL_CHECK(record->input || !record->output);
}

}  // namespace trainmark
