#include <iostream>
#include <string>
#include <vector>

#include "common/base/status_macros.h"
#include "common/train/commands.h"
#include "common/train/scoring.h"

namespace trainmark {

absl::StatusOr<ExitCode> PlanCommand(Job& job) {
  const Request& request = job.request();
  const RunConfig& config = job.config();
  TM_ASSIGN_OR_RETURN(const OpenedData data, job.OpenData(Splits::kBoth));
  TM_ASSIGN_OR_RETURN(
      const Schedule schedule,
      Schedule::Create(config.schedule(), job.TrainingOrder(*data.training).steps_per_epoch()));
  std::vector<std::string> reasons =
      ReasonsNotToScore(request, {.step = request.arguments.max_steps.value_or(0),
                                  .training_samples = data.training->size(),
                                  .validation_samples = data.validation->size(),
                                  .target_met = true});
  std::ranges::move(job.workload().Departures(), std::back_inserter(reasons));
  Json hyperparameters = {{"global_batch_size", config.global_batch_size()}};
  for (const MllogEvent& event : job.workload().Hyperparameters(schedule)) {
    hyperparameters[event.key] = event.value;
  }
  const std::string benchmark =
      request.definition.BenchmarkOf(request.config).value_or(Benchmark{}).name;
  const Json plan = {{"benchmark", benchmark.empty() ? request.definition.name : benchmark},
                     {"ruleset", config.submission().ruleset()},
                     {"division", SubmissionConfig::Division_Name(config.submission().division())},
                     {"steps", schedule.total_steps()},
                     {"data_sha256", data.Digest()},
                     {"content_sha256", data.content_digest},
                     {"hyperparameters", hyperparameters},
                     {"unscored_because", reasons}};
  std::cout << ToText(plan, 2) << "\n";
  return ExitCode::kDone;
}

}  // namespace trainmark
