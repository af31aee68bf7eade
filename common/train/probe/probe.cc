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
#include "common/train/probe/contention_meter.h"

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

RoundTimer::RoundTimer(const Runtime& runtime, Workload& workload, Communicator& all, Drill& drill)
    : runtime_(runtime),
      workload_(workload),
      all_(all),
      drill_(drill),
      step_(runtime, workload),
      timer_(runtime.device, runtime.communicator, runtime.config.global_batch_size()) {}

absl::StatusOr<int64_t> RoundTimer::WarmUp(double seconds) {
  TM_RETURN_IF_ERROR(step_.WarmUp());
  data_ = std::make_unique<RepeatedBatch>(BatchOf(runtime_, workload_));
  step_.ExpectBatchesOf(*workload_.GenerateData());
  loader_ = std::make_unique<Loader>(
      *data_,
      DistributedSampler(std::make_shared<SequentialSampler>(1), 1, Shard(), LastBatch::kFill),
      Loader::Options{.end_step = INT64_MAX / 2, .device = runtime_.device});
  // The first round warms up the memory allocator.
  TM_RETURN_IF_ERROR(TakeRound(kMinStepsInRound).status());
  TM_ASSIGN_OR_RETURN(const StepSplit usual, TakeRound(kMinStepsInRound));
  const double slowest = 1e-9 * all_.Max({std::llround(1e9 * usual.whole())})[0];
  return std::max<int64_t>(std::llround(seconds / slowest), kMinStepsInRound);
}

absl::StatusOr<StepSplit> RoundTimer::TakeRound(int64_t steps) {
  all_.Barrier();
  drill_.StartRound();
  for (const int64_t end = steps_taken_ + steps; steps_taken_ < end; ++steps_taken_) {
    all_.activity().SetStep(steps_taken_ + 1);
    const Activity::Span span(all_.activity(), "taking a step", Activity::kBrief);
    timer_.StartStep();
    drill_.DelayInput();
    TM_ASSIGN_OR_RETURN(Batch batch, NextBatch(runtime_, *loader_));
    batch = batch.To(runtime_.device);
    timer_.InputArrived();
    drill_.DelayCompute();
    if (&runtime_.communicator == &all_ && steps_taken_ == kMinStepsInRound) drill_.HangOrCrash();
    step_.Run(batch, steps_taken_, LearningRate(runtime_));
    timer_.EndStep();
  }
  const Activity::Span span(all_.activity(), "finishing a round", Activity::kBrief);
  Meters unused;
  return SplitOf(timer_.Drain(unused).times);
}

absl::StatusOr<TimedRounds> TimeRounds(const Runtime& runtime, Workload& workload,
                                       Communicator& all, Drill& drill,
                                       std::optional<size_t> count) {
  const ProbeConfig& config = runtime.config.probe();
  const double seconds = config.has_seconds()      ? config.seconds()
                         : runtime.device.is_cpu() ? 12
                                                   : 20;
  RoundTimer timer(runtime, workload, all, drill);
  TM_ASSIGN_OR_RETURN(const int64_t steps, timer.WarmUp(seconds / kRounds));
  ContentionMeter contention(all);
  Rounds rounds;
  const bool open_ended = !count && !config.has_seconds();
  for (size_t end = count.value_or(kRounds); rounds.size() < end;) {
    TM_ASSIGN_OR_RETURN(rounds.emplace_back(), timer.TakeRound(steps));
    if (open_ended && rounds.size() == end && end < kMaxRounds && TooNoisy(rounds, all)) {
      end += kRounds;
    }
  }
  return TimedRounds{std::move(rounds), contention.Lap()};
}

}  // namespace trainmark
