// Writes the log that ResNet would, had it met its target on ImageNet after 35 epochs of a minute.
// It takes the arguments of `resnet train`.

#include <memory>
#include <string>
#include <vector>

#include "absl/log/absl_check.h"
#include "common/base/machine.h"
#include "common/base/parallel.h"
#include "common/train/commands/table.h"
#include "common/train/hooks/mllog_hook.h"
#include "common/train/run/job.h"
#include "common/train/run/request.h"
#include "common/train/run/resolve.h"
#include "workloads/resnet/workload.h"

namespace trainmark {
namespace {

constexpr int kEpochs = 35;

void Imagine(const std::vector<std::string>& words) {
  const WorkloadDefinition resnet = resnet::Definition();
  const Arguments arguments = ParseCommandLine(resnet, words)->arguments;
  const Config config = ResolveConfig(resnet, arguments).value();
  Communicator alone;
  Journal journal(nullptr);
  Job job({resnet, arguments, config, NowMilliseconds()}, torch::kCPU, alone, journal);
  ABSL_CHECK_OK(job.ClaimRunFolder());
  const int64_t batch = job.runtime().config.global_batch_size();
  const int64_t epoch = DivideRoundingUp(resnet.mlperf.benchmarks[0].training_samples, batch);
  const Schedule schedule = Schedule::Create(job.runtime().config.schedule(), epoch).value();
  const std::unique_ptr<Hook> log = MllogHook::Create(job.request(), job.runtime(), job.workload(),
                                                      job.run_folder(), schedule, NowMilliseconds())
                                        .value();
  Progress progress = {.last_step = schedule.total_steps(),
                       .next_evaluation = 3 * epoch,
                       .steps_per_epoch = epoch,
                       .global_batch_size = batch,
                       .training_samples = resnet.mlperf.benchmarks[0].training_samples,
                       .validation_samples = resnet.mlperf.benchmarks[0].validation_samples,
                       .now_ms = NowMilliseconds()};
  const auto tell = [&](Event event) { ABSL_CHECK_OK(log->On(event, progress)); };
  tell(Event::kRunStart);
  while (!progress.target_met) {
    tell(Event::kEpochStart);
    progress.step += epoch;
    progress.now_ms += 60'000 + job.runtime().config.run().seed();
    tell(Event::kEpochEnd);
    if (progress.step < progress.next_evaluation) continue;
    progress.next_evaluation += 4 * epoch;
    tell(Event::kEvaluationStart);
    progress.evaluation.step = progress.step;
    progress.evaluation.metrics["top1"] = 0.76 * progress.step / (kEpochs * epoch);
    progress.succeeded = progress.target_met = progress.step == kEpochs * epoch;
    tell(Event::kEvaluationEnd);
  }
  tell(Event::kRunEnd);
}

}  // namespace
}  // namespace trainmark

int main(int argc, char** argv) { trainmark::Imagine({argv + 1, argv + argc}); }
