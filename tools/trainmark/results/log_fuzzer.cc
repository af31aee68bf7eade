#include "common/testing/fuzzing.h"
#include "tools/trainmark/results/log.h"
#include "tools/trainmark/results/rules.h"

namespace trainmark {

void Fuzz(std::string_view input) {
  const cli::Log log = cli::Log::Parse(input);
  const Json values = log.Values();
  ABSL_CHECK_EQ(Json::parse(ToText(values)).size(), values.size());
  const std::string name = log.Text("submission_benchmark");
  cli::BrokenLimits(name, values);
  cli::DataIsNotTheBenchmarks(name, log);
  if (const auto* benchmark = cli::FindOfficial(name)) cli::ReachesTarget(*benchmark, log);
}

}  // namespace trainmark
