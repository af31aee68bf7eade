#include <iostream>

#include "absl/status/statusor.h"
#include "common/base/exit_code.h"
#include "common/formats/workload_description.h"
#include "common/logging/journal.h"
#include "common/train/commands/commands.h"
#include "common/train/commands/table.h"
#include "common/train/definition.h"
#include "common/train/run/presets.h"

namespace trainmark {

absl::StatusOr<ExitCode> DescribeCommand(const Request& request, Journal& /*journal*/) {
  const WorkloadDefinition& workload = request.definition;
  WorkloadDescription description = {.name = workload.name,
                                     .presets = PresetNames(workload),
                                     .metrics = workload.metrics,
                                     .benchmarks = workload.mlperf.benchmarks,
                                     .acceptance = workload.measurement.acceptance};
  const CommandSpec train = CommandsOf(workload).front();
  for (const Flag& flag : FlagsOf(workload)) {
    if (train.Takes(flag.name)) description.train_flags.emplace(flag.name, flag.takes);
  }
  std::cout << description.ToJsonText();
  return ExitCode::kDone;
}

}  // namespace trainmark
