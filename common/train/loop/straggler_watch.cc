#include "common/train/loop/straggler_watch.h"

#include <utility>

#include "absl/strings/str_format.h"
#include "common/logging/progress_line.h"

namespace trainmark {
namespace {

constexpr int64_t kStepsInRound = 20;
constexpr size_t kMinRounds = 5;
constexpr size_t kMaxRounds = 10;
constexpr double kTolerance = 0.15;
constexpr size_t kMaxWarnings = 16;

std::vector<StepSplit> Means(const torch::Tensor& seconds, int64_t steps) {
  const auto rows = seconds.accessor<double, 2>();
  std::vector<StepSplit> means(rows.size(0));
  for (size_t i = 0; i < means.size(); ++i) {
    means[i] = {rows[i][0] / steps, rows[i][1] / steps, rows[i][2] / steps};
  }
  return means;
}

}  // namespace

StragglerWatch::StragglerWatch(Communicator& communicator, Journal& journal,
                               bool weights_are_sharded)
    : communicator_(communicator),
      journal_(journal),
      weights_are_sharded_(weights_are_sharded),
      ranks_(communicator.shard().world_size),
      pending_(torch::zeros({ranks_, 3}, torch::kDouble)),
      totals_(pending_.clone()),
      recent_(ranks_) {}

void StragglerWatch::Add(const StepSplit& mean, int64_t steps) {
  if (ranks_ == 1) return;
  pending_[communicator_.shard().rank].add_(
      torch::tensor({mean.input, mean.compute, mean.collectives}, torch::kDouble), steps);
  pending_steps_ += steps;
  if (pending_steps_ < kStepsInRound) return;
  const std::vector<StepSplit> round = Exchange();
  if (!communicator_.is_leader()) return;
  for (int rank = 0; rank < ranks_; ++rank) {
    if (recent_[rank].size() == kMaxRounds) recent_[rank].erase(recent_[rank].begin());
    recent_[rank].push_back(round[rank]);
  }
  if (recent_[0].size() < kMinRounds) return;
  WarnOfStragglers(&StepSplit::input, "slow_input", "waiting for input");
  if (!weights_are_sharded_) WarnOfStragglers(&StepSplit::compute, "slow_compute", "computing");
}

void StragglerWatch::Finish() {
  if (pending_steps_ > 0) Exchange();
}

std::vector<StepSplit> StragglerWatch::Exchange() {
  communicator_.Sum(pending_);
  std::vector<StepSplit> means = Means(pending_, pending_steps_);
  totals_.add_(pending_);
  pending_.zero_();
  total_steps_ += std::exchange(pending_steps_, 0);
  return means;
}

void StragglerWatch::WarnOfStragglers(double StepSplit::* part, const char* cause,
                                      const char* doing) {
  const std::vector<std::vector<double>> excess = ExcessOverPeers(recent_, part);
  for (int rank = 0; rank < ranks_; ++rank) {
    const Lag lag = Lag::Of(excess[rank]);
    if (!lag.IsPersistent(kTolerance) || !causes_.emplace(rank, cause).second ||
        causes_.size() > kMaxWarnings) {
      continue;
    }
    journal_.Say(absl::StrFormat(
        "warning: %s is a straggler: its steps take %.0f%% longer than its peers', %s; "
        "`trainmark accept` tells whether its hardware is at fault",
        communicator_.rendezvous().Name(rank), 100 * lag.typical(), doing));
  }
}

Json StragglerWatch::Summarize() const {
  if (total_steps_ == 0) return Json::object();
  const std::vector<std::string>& hosts = communicator_.rendezvous().hosts;
  Json json = {{"rank_times", Json::array()}, {"stragglers", Json::array()}};
  for (int rank = 0; const StepSplit& mean : Means(totals_, total_steps_)) {
    json["rank_times"].push_back({{"rank", rank++},
                                  {kDataWait, mean.input},
                                  {kComputeTime, mean.compute},
                                  {kCollectiveWait, mean.collectives}});
  }
  for (const auto& [rank, cause] : causes_) {
    json["stragglers"].push_back({{"rank", rank}, {"host", hosts[rank]}, {"cause", cause}});
  }
  return json;
}

}  // namespace trainmark
