// Writes the log that a full-size run would, had it met its target: ResNet after 35 epochs of a
// minute, or Llama at one of the two evaluations around its reference point, by its seed. It takes
// the workload's name, and then the arguments of `train`.

#include <algorithm>
#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "absl/log/absl_check.h"
#include "common/base/machine.h"
#include "common/base/parallel.h"
#include "common/train/commands/command_line.h"
#include "common/train/hooks/mllog_hook.h"
#include "common/train/run/job.h"
#include "common/train/run/request.h"
#include "common/train/run/resolve.h"
#include "common/train/run/target.h"
#include "workloads/llama/workload.h"
#include "workloads/resnet/workload.h"

namespace trainmark {
namespace {

void Imagine(const WorkloadDefinition& workload, const std::vector<std::string>& words) {
  const Arguments arguments = ParseCommandLine(workload, words)->arguments;
  const Config config = ResolveConfig(workload, arguments).value();
  Communicator alone;
  Journal journal(nullptr);
  Job job({workload, arguments, config, NowMilliseconds()}, torch::kCPU, alone, journal);
  ABSL_CHECK_OK(job.ClaimRunFolder());
  const RunConfig& run = job.runtime().config;
  const Benchmark benchmark = *BenchmarkOf(workload, config);
  const bool is_llama = benchmark.counts_samples;
  const int64_t samples = benchmark.training_samples > 0 ? benchmark.training_samples : 2'563'000;
  const int64_t epoch = DivideRoundingUp(samples, run.global_batch_size());
  const EvaluationConfig cadence = RoundCadence(run.evaluation(), samples, run.global_batch_size());
  const int64_t evaluations =
      is_llama ? benchmark.reference_points.at(run.global_batch_size()) / cadence.every_samples()
               : 0;
  const int64_t last_step =
      is_llama ? (evaluations + (run.run().seed() % 4 == 0)) * cadence.every_steps() : 35 * epoch;
  const Schedule schedule = Schedule::Create(run.schedule(), epoch).value();
  const std::unique_ptr<Hook> log = MllogHook::Create(job.request(), job.runtime(), job.workload(),
                                                      job.run_folder(), schedule, NowMilliseconds())
                                        .value();
  Progress progress = {.last_step = schedule.total_steps(),
                       .next_evaluation = is_llama ? NextEvaluation(cadence, epoch, 0) : 3 * epoch,
                       .steps_per_epoch = epoch,
                       .global_batch_size = run.global_batch_size(),
                       .training_samples = samples,
                       .validation_samples = benchmark.validation_samples,
                       .now_ms = NowMilliseconds()};
  const auto tell = [&](Event event) { ABSL_CHECK_OK(log->On(event, progress)); };
  tell(Event::kRunStart);
  while (!progress.target_met) {
    if (progress.step % epoch == 0) tell(Event::kEpochStart);
    progress.step = std::min(progress.next_evaluation, RoundUp(progress.step + 1, epoch));
    progress.now_ms += 60'000 + run.run().seed();
    if (progress.step % epoch == 0) tell(Event::kEpochEnd);
    if (progress.step < progress.next_evaluation) continue;
    progress.next_evaluation += is_llama ? cadence.every_steps() : 4 * epoch;
    tell(Event::kEvaluationStart);
    const double done = 1.0 * progress.step / last_step;
    progress.evaluation.step = progress.step;
    progress.evaluation.metrics[workload.metrics[0]] =
        is_llama ? benchmark.target.get<double>() * (1.6 - 0.603 * done) : 0.76 * done;
    progress.succeeded = progress.target_met = progress.step == last_step;
    tell(Event::kEvaluationEnd);
  }
  tell(Event::kRunEnd);
}

}  // namespace
}  // namespace trainmark

int main(int argc, char** argv) {
  const bool is_llama = std::string(argv[1]) == "llama";
  trainmark::Imagine(is_llama ? trainmark::llama::Definition() : trainmark::resnet::Definition(),
                     {argv + 2, argv + argc});
}
