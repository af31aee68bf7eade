#include "common/train/probe/probe.h"

#include <algorithm>
#include <cmath>
#include <memory>
#include <utility>
#include <vector>

#include "common/base/sha256.h"
#include "common/base/status_macros.h"
#include "common/data/loader.h"
#include "common/samplers/sampler.h"
#include "common/train/loop/batches.h"
#include "common/train/loop/step_timer.h"
#include "common/train/loop/training_step.h"

namespace trainmark {
namespace {

constexpr int kChecksumSteps = 3;
constexpr int kRounds = 10;
// Unless probe.seconds is set, rounds continue until the standard error of the ranks' relative
// speeds is at most this, or until kMaxRounds.
constexpr double kMaxUncertainty = 0.015;
constexpr int kMaxRounds = 30;
constexpr int64_t kMinStepsInRound = 3;

// The rate is so low that no model diverges, whatever its batch size.
double LearningRate(const Runtime& runtime) {
  return 1e-3 * runtime.config.schedule().peak_learning_rate();
}

Batch BatchOf(const Runtime& runtime, const Workload& workload) {
  return GenerateEachShape(workload, runtime.device, runtime.config.probe().samples_per_rank())
      .front();
}

// A dataset whose single "sample" is a whole batch. Generating new samples for every step would
// load the host more than real training does.
class RepeatedBatch final : public Dataset {
 public:
  explicit RepeatedBatch(Batch batch) : batch_(std::move(batch)) {
    batch_.ids = batch_.ids.cpu();
    for (auto& [name, tensor] : batch_.tensors) tensor = tensor.cpu();
  }

  int64_t size() const override { return 1; }
  std::string Fingerprint() const override { return "repeated"; }
  absl::StatusOr<Batch> Load(const BatchIds& /*ids*/) const override { return batch_.Clone(); }

  Loader LoadForever(torch::Device device) const {
    return Loader(*this, {std::make_shared<SequentialSampler>(1), 1, Shard(), LastBatch::kFill},
                  {.end_step = INT64_MAX / 2, .device = device});
  }

 private:
  Batch batch_;
};

// Collective.
bool TooNoisy(const Rounds& own, Communicator& all) {
  if (all.shard().world_size == 1) return false;
  std::vector<double> seconds(own.size());
  std::ranges::transform(own, seconds.begin(), &StepSplit::local);
  const torch::Tensor table = all.GatherRows(torch::tensor(seconds, torch::kDouble));
  std::vector<Rounds> ranks(all.shard().world_size, Rounds(own.size()));
  for (const auto* next = table.const_data_ptr<double>(); Rounds& rank : ranks) {
    for (StepSplit& round : rank) round.compute = *next++;
  }
  return MedianStandardError(ExcessOverPeers(ranks, &StepSplit::compute)) > kMaxUncertainty;
}

}  // namespace

absl::StatusOr<std::string> ChecksumOfFirstSteps(const Runtime& runtime, Workload& workload,
                                                 const Drill& drill) {
  TrainingStep step(runtime, workload);
  TM_RETURN_IF_ERROR(step.WarmUp());
  const Batch batch = BatchOf(runtime, workload);
  const Activity::Span span(runtime.communicator.activity(), "replaying steps",
                            Activity::kOpenEnded);
  Sha256 checksum;
  for (int i = 0; i < kChecksumSteps; ++i) {
    std::vector<torch::Tensor> results = {step.gradients()};
    for (const auto& [name, loss] : step.Run(batch, i, LearningRate(runtime)))
      results.push_back(loss.value);
    for (torch::Tensor& result : results) result = result.flatten();
    const Activity::Span reading(runtime.communicator.activity(), "reading", Activity::kBrief);
    const torch::Tensor bytes = torch::cat(results).cpu().view(torch::kByte);
    drill.Corrupt(bytes);
    checksum.Add({static_cast<const char*>(bytes.const_data_ptr()), bytes.nbytes()});
  }
  return checksum.Finish().substr(0, 16);
}

absl::StatusOr<Rounds> TimeRounds(const Runtime& runtime, Workload& workload, Communicator& all,
                                  Drill& drill, std::optional<size_t> count) {
  TrainingStep step(runtime, workload);
  TM_RETURN_IF_ERROR(step.WarmUp());
  const RepeatedBatch data(BatchOf(runtime, workload));
  step.ExpectBatchesOf(*workload.GenerateData());
  Loader loader = data.LoadForever(runtime.device);
  StepTimer timer(runtime.device, runtime.communicator, runtime.config.global_batch_size());
  int64_t taken = 0;
  const auto take_round = [&](int64_t steps) -> absl::StatusOr<StepSplit> {
    all.Barrier();
    drill.StartRound();
    for (const int64_t end = taken + steps; taken < end; ++taken) {
      all.activity().SetStep(taken + 1);
      const Activity::Span span(all.activity(), "taking a step", Activity::kBrief);
      timer.StartStep();
      drill.DelayInput();
      TM_ASSIGN_OR_RETURN(Batch batch, NextBatch(runtime, loader));
      batch = batch.To(runtime.device);
      timer.InputArrived();
      drill.DelayCompute();
      if (&runtime.communicator == &all && taken == kMinStepsInRound) drill.HangOrCrash();
      step.Run(batch, taken, LearningRate(runtime));
      timer.EndStep();
    }
    const Activity::Span span(all.activity(), "finishing a round", Activity::kBrief);
    Meters unused;
    return SplitOf(timer.Drain(unused).times);
  };

  // The first round warms up the memory allocator. The second shows how many steps fill a round on
  // the slowest rank.
  TM_RETURN_IF_ERROR(take_round(kMinStepsInRound).status());
  TM_ASSIGN_OR_RETURN(const StepSplit usual, take_round(kMinStepsInRound));
  const double slowest = 1e-9 * all.Max({std::llround(1e9 * usual.whole())})[0];
  const ProbeConfig& config = runtime.config.probe();
  const double seconds = config.has_seconds()      ? config.seconds()
                         : runtime.device.is_cpu() ? 12
                                                   : 20;
  const int64_t steps = std::llround(seconds / kRounds / slowest);
  Rounds rounds;
  const bool open_ended = !count && !config.has_seconds();
  for (size_t end = count.value_or(kRounds); rounds.size() < end;) {
    TM_ASSIGN_OR_RETURN(rounds.emplace_back(), take_round(std::max(steps, kMinStepsInRound)));
    if (open_ended && rounds.size() == end && end < kMaxRounds && TooNoisy(rounds, all)) {
      end += kRounds;
    }
  }
  return rounds;
}

}  // namespace trainmark
