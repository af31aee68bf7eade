#include "common/train/probe.h"

#include <algorithm>
#include <cmath>
#include <memory>
#include <utility>
#include <vector>

#include "common/base/sha256.h"
#include "common/base/status_macros.h"
#include "common/data/loader.h"
#include "common/samplers/sampler.h"
#include "common/train/step_timer.h"
#include "common/train/training_step.h"

namespace trainmark {
namespace {

constexpr int kChecksumSteps = 3;
constexpr int kRounds = 10;
// Unless the user says for how long, rounds go on until the ranks' speeds are known this well.
constexpr double kMostUncertainty = 0.015;
constexpr int kMostRounds = 30;
constexpr int64_t kFewestStepsInRound = 3;

// So low that no model diverges, whatever its batch.
double LearningRate(const Job& job) { return 1e-3 * job.config().schedule().peak_learning_rate(); }

Batch BatchOf(const Job& job) {
  return job.GenerateEachShape(job.config().probe().samples_per_rank()).front();
}

// Its one sample is a whole batch. Making samples up anew would keep the host busier than training.
class Repeated final : public Dataset {
 public:
  explicit Repeated(Batch batch) : batch_(std::move(batch)) {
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
  return Uncertainty(ExcessOverPeers(ranks, &StepSplit::compute)) > kMostUncertainty;
}

}  // namespace

absl::StatusOr<std::string> ChecksumOfFirstSteps(Job& job, const Drill& drill) {
  TrainingStep step(job);
  TM_RETURN_IF_ERROR(step.WarmUp());
  const Batch batch = BatchOf(job);
  const Activity::Span span(job.communicator().activity(), "replaying steps", Activity::kOpenEnded);
  Sha256 checksum;
  for (int i = 0; i < kChecksumSteps; ++i) {
    std::vector<torch::Tensor> results = {step.gradients()};
    for (const auto& [name, loss] : step.Run(batch, i, LearningRate(job))) results.push_back(loss);
    for (torch::Tensor& result : results) result = result.flatten();
    const Activity::Span reading(job.communicator().activity(), "reading", Activity::kBrief);
    const torch::Tensor bytes = torch::cat(results).cpu().view(torch::kByte);
    drill.Corrupt(bytes);
    checksum.Add({static_cast<const char*>(bytes.const_data_ptr()), bytes.nbytes()});
  }
  return checksum.Finish().substr(0, 16);
}

absl::StatusOr<Rounds> TimeRounds(Job& job, Communicator& all, Drill& drill,
                                  std::optional<size_t> count) {
  TrainingStep step(job);
  TM_RETURN_IF_ERROR(step.WarmUp());
  const Repeated data(BatchOf(job));
  Loader loader = data.LoadForever(job.device());
  StepTimer timer(job.device(), job.communicator(), job.config().global_batch_size());
  int64_t taken = 0;
  const auto take_round = [&](int64_t steps) -> absl::StatusOr<StepSplit> {
    all.Barrier();
    drill.StartRound();
    for (const int64_t end = taken + steps; taken < end; ++taken) {
      all.activity().SetStep(taken + 1);
      const Activity::Span span(all.activity(), "taking a step", Activity::kBrief);
      timer.StartStep();
      drill.DelayInput();
      TM_ASSIGN_OR_RETURN(Batch batch, job.NextBatch(loader));
      batch = batch.To(job.device());
      timer.InputArrived();
      drill.DelayCompute();
      if (&job.communicator() == &all && taken == kFewestStepsInRound) drill.Strike();
      step.Run(batch, taken, LearningRate(job));
      timer.EndStep();
    }
    const Activity::Span span(all.activity(), "finishing a round", Activity::kBrief);
    Meters unused;
    return SplitOf(timer.Drain(unused).times);
  };

  // The first steps settle the memory, and the next tell how many fill a round on the slowest rank.
  TM_RETURN_IF_ERROR(take_round(kFewestStepsInRound).status());
  TM_ASSIGN_OR_RETURN(const StepSplit usual, take_round(kFewestStepsInRound));
  all.StartMax({std::llround(1e9 * usual.whole())});
  const double slowest = 1e-9 * all.FinishMax()[0];
  const ProbeConfig& config = job.config().probe();
  const double seconds = config.has_seconds() ? config.seconds() : job.device().is_cpu() ? 12 : 20;
  const int64_t steps = std::llround(seconds / kRounds / slowest);
  Rounds rounds;
  const bool open_ended = !count && !config.has_seconds();
  for (size_t end = count.value_or(kRounds); rounds.size() < end;) {
    TM_ASSIGN_OR_RETURN(rounds.emplace_back(), take_round(std::max(steps, kFewestStepsInRound)));
    if (open_ended && rounds.size() == end && end < kMostRounds && TooNoisy(rounds, all)) {
      end += kRounds;
    }
  }
  return rounds;
}

}  // namespace trainmark
