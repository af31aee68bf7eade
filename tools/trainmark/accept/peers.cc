#include "tools/trainmark/accept/peers.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <set>
#include <span>
#include <utility>
#include <vector>

#include "absl/strings/str_format.h"
#include "common/base/median.h"
#include "common/distributed/roll_call.h"
#include "common/logging/stragglers.h"

namespace trainmark::cli::accept {
namespace {

// The tolerance falls from the most, for two ranks, toward the least as the peers get more. It
// stays above so many of their deviations, which one healthy rank in a million passes.
constexpr double kMostTolerance = 0.10;
constexpr double kLeastTolerance = 0.03;
constexpr double kDeviations = 4.75;
constexpr double kDeviationsPerMedianDistance = 1.4826;
// The rounds together are only half of the evidence, so by themselves they need more tolerance.
constexpr double kTolerancesTogether = 3;
// A round is disturbed by a rank with this excess, or with two tolerances if that is more.
constexpr double kDisturbance = 0.15;
// It is a doubt if this share of the rounds is disturbed, or if the slowest rank of each round has
// this excess on average.
constexpr double kMostDisturbed = 2.0 / 3;
constexpr double kMostLost = 0.35;

double ToleranceAmong(std::span<const Lag> lags) {
  std::vector<double> distances(lags.size());
  std::ranges::transform(lags, distances.begin(),
                         [](const Lag& lag) { return std::abs(lag.typical()); });
  const double least = kLeastTolerance + (kMostTolerance - kLeastTolerance) * 2 / lags.size();
  const double deviation = kDeviationsPerMedianDistance * Median(std::move(distances));
  return std::max(least, std::min(kDeviations * deviation, kMostTolerance));
}

// Of one part of the step. Ranks go by their place in the group.
class Comparison {
 public:
  Comparison(const Group& group, const OwnWork& work, std::optional<double> tolerance,
             Examination& examination)
      : group_(group), work_(work), examination_(examination), lags_(group.size()) {
    for (const RankRecord* rank : group) {
      Rounds& own = rounds_.emplace_back(rank->alone);
      // With sharded weights, the ranks have uneven work when they are together.
      if (examination.trial().sharded) continue;
      own.insert(own.end(), rank->together.begin(), rank->together.end());
    }
    excess_ = ExcessOverPeers(rounds_, work.seconds);
    std::ranges::transform(excess_, lags_.begin(), Lag::Of);
    tolerance_ = tolerance.value_or(ToleranceAmong(lags_));
  }

  void Judge() {
    std::vector<size_t> others;
    for (size_t i = 0; i < group_.size(); ++i) {
      if (!FindSlow(i, 0, tolerance_) &&
          !FindSlow(i, group_[i]->alone.size(), kTolerancesTogether * tolerance_)) {
        others.push_back(i);
      }
    }
    if (const std::vector<int> unsteady = Unsteady(others); !unsteady.empty()) {
      examination_.Doubt("%s comes and goes, on %s; run again when nothing else uses the machines",
                         work_.cause, ListRanks(unsteady));
    } else if (const std::vector<int> fast = Fast();
               !fast.empty() && others.size() == group_.size()) {
      examination_.Doubt("%s may be the rule, since most ranks are well behind %s", work_.cause,
                         ListRanks(fast));
    }
  }

 private:
  bool FindSlow(size_t i, size_t first_round, double tolerance) {
    if (first_round == excess_[i].size()) return false;
    const Lag lag = Lag::Of(std::span(excess_[i]).subspan(first_round));
    if (!lag.Lasts(tolerance)) return false;
    const double seconds = MedianSplit(std::span(rounds_[i]).subspan(first_round)).*work_.seconds;
    examination_.Find(
        *group_[i], work_.cause,
        absl::StrFormat("%sit %s for %.2f ms a step, which makes it %.1f%% slower than its peers; "
                        "%.1f%% is tolerated",
                        first_round > 0 ? "when the ranks work together, " : "", work_.doing,
                        1000 * seconds, 100 * lag.typical(), 100 * tolerance));
    return true;
  }

  std::vector<int> Unsteady(std::span<const size_t> places) const {
    const double disturbance = std::max(kDisturbance, 2 * tolerance_);
    std::set<int> unsteady;
    std::set<int> disturbing;
    std::vector<double> worst(excess_[0].size());
    for (const size_t i : places) {
      const std::span together = std::span(excess_[i]).subspan(group_[i]->alone.size());
      if (lags_[i].typical() > tolerance_ ||
          (!together.empty() && Lag::Of(together).typical() > kTolerancesTogether * tolerance_)) {
        unsteady.insert(group_[i]->rank);
      }
      if (std::ranges::max(excess_[i]) > disturbance) disturbing.insert(group_[i]->rank);
      std::ranges::transform(worst, excess_[i], worst.begin(), std::ranges::max);
    }
    const double disturbed =
        std::ranges::count_if(worst, [&](double e) { return e > disturbance; });
    const double lost = std::reduce(worst.begin(), worst.end());
    if (disturbed >= kMostDisturbed * worst.size() || lost > kMostLost * worst.size())
      unsteady.merge(disturbing);
    return {unsteady.begin(), unsteady.end()};
  }

  // If most ranks are slow, so is the median.
  std::vector<int> Fast() const {
    std::vector<int> fast;
    for (size_t i = 0; i < group_.size(); ++i) {
      const double peers_excess = 1 / (1 + lags_[i].typical()) - 1;
      if (peers_excess > std::max(kMostTolerance, tolerance_)) fast.push_back(group_[i]->rank);
    }
    return fast;
  }

  const Group& group_;
  const OwnWork& work_;
  Examination& examination_;
  std::vector<Rounds> rounds_;
  std::vector<std::vector<double>> excess_;
  std::vector<Lag> lags_;
  double tolerance_;
};

}  // namespace

void JudgeAgainstPeers(const Group& group, std::optional<double> tolerance,
                       Examination& examination) {
  for (const OwnWork& work : kOwnWork) Comparison(group, work, tolerance, examination).Judge();
}

}  // namespace trainmark::cli::accept
