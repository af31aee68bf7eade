#include <iostream>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "common/base/status_macros.h"
#include "common/train/commands/commands.h"
#include "common/train/definition.h"
#include "common/train/loop/batches.h"
#include "common/train/run/eligibility.h"
#include "common/train/run/sharding_choice.h"

namespace trainmark {

absl::StatusOr<ExitCode> PlanCommand(Job& job) {
  const Request& request = job.request();
  const RunConfig& config = job.runtime().config;
  // The memory is shown first, since it does not need the data.
  Json memory;
  if (request.definition.model_size) {
    const Devices devices = ImagineDevices(request, job.runtime().device);
    const ShardingChoice sharding = ChooseSharding(request, devices);
    const absl::Status fits = CheckModelFits(request, devices);
    job.runtime().journal.Say(absl::StrFormat("planning the memory of %d ranks on %s",
                                              devices.ranks,
                                              devices.are_gpus ? "GPUs" : "this machine's CPU"));
    job.runtime().journal.Say(fits.ok() ? sharding.Describe()
                                        : absl::StrCat("warning: ", fits.message()));
    memory = sharding.ToJson();
  }
  TM_ASSIGN_OR_RETURN(const OpenedData data, job.OpenData(Splits::kBoth));
  TM_ASSIGN_OR_RETURN(
      const Schedule schedule,
      Schedule::Create(config.schedule(),
                       TrainingOrder(job.runtime(), *data.training).steps_per_epoch()));
  const int64_t samples_per_pass =
      config.global_batch_size() / (request.arguments.nproc * config.accumulation_steps());
  const Json hyperparameters = HyperparameterValues(request, schedule, samples_per_pass);
  const std::vector<std::string> reasons =
      IneligibilityReasons(request, data, hyperparameters,
                           {.step = request.arguments.max_steps.value_or(0), .target_met = true});
  const std::string benchmark =
      BenchmarkOf(request.definition, request.config).value_or(Benchmark{}).name;
  Json plan = {{"benchmark", benchmark.empty() ? request.definition.name : benchmark},
               {"ruleset", config.submission().ruleset()},
               {"division", SubmissionConfig::Division_Name(config.submission().division())},
               {"steps", schedule.total_steps()},
               {"data_sha256", data.Digest()},
               {"content_sha256", data.content_digest},
               {"hyperparameters", hyperparameters},
               {"unscored_because", reasons}};
  if (!memory.is_null()) plan["memory"] = memory;
  std::cout << ToText(plan, 2) << "\n";
  return ExitCode::kDone;
}

}  // namespace trainmark
