#include "tools/trainmark/accept/peers.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <set>
#include <span>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "common/base/median.h"
#include "common/distributed/watchdog/roll_call.h"
#include "common/logging/stragglers.h"

namespace trainmark::cli::accept {
namespace {

// Healthy cores of a virtual machine differ by up to 12% for tens of seconds, because they share
// their chip with other guests.
constexpr double kCpuPeerTolerance = 0.13;
// On GPUs the default tolerance is kMaxTolerance for two ranks, and falls toward kMinTolerance as
// the group grows. If the ranks differ among themselves, it is raised to kToleranceInStddevs
// standard deviations, up to kMaxTolerance. One healthy rank in a million exceeds that many
// deviations.
constexpr double kMaxTolerance = 0.10;
constexpr double kMinTolerance = 0.03;
constexpr double kToleranceInStddevs = 4.75;
// Converts a median absolute deviation into the standard deviation of a normal distribution.
constexpr double kMadToStddev = 1.4826;
// The `together` rounds are only half of the evidence, so the tolerance is multiplied by this
// factor when they are judged by themselves.
constexpr double kTogetherToleranceFactor = 3;
// A round counts as disturbed if some rank's excess is above both this and twice the tolerance.
constexpr double kDisturbedExcess = 0.15;
// The verdict is inconclusive if this fraction of the rounds is disturbed, or if the excess of each
// round's slowest rank averages more than kMaxMeanWorstExcess.
constexpr double kMaxDisturbedFraction = 2.0 / 3;
constexpr double kMaxMeanWorstExcess = 0.35;

double ToleranceAmong(std::span<const Lag> lags) {
  std::vector<double> distances(lags.size());
  std::ranges::transform(lags, distances.begin(),
                         [](const Lag& lag) { return std::abs(lag.typical()); });
  const double least = kMinTolerance + (kMaxTolerance - kMinTolerance) * 2 / lags.size();
  const double deviation = kMadToStddev * Median(std::move(distances));
  return std::max(least, std::min(kToleranceInStddevs * deviation, kMaxTolerance));
}

// Compares the ranks of a group on one part of the step. The methods identify a rank by its index
// in the group. common/logging/stragglers.h defines "round" and "excess".
class PeerComparison {
 public:
  PeerComparison(const PeerGroup& group, const StepPart& part, VerdictBuilder& builder)
      : group_(group), part_(part), builder_(builder), lags_(group.size()) {
    for (const RankRecord* rank : group) {
      Rounds& own = rounds_.emplace_back(rank->alone);
      // With sharded weights, the ranks have uneven work when they are together.
      if (builder.trial().sharded) continue;
      own.insert(own.end(), rank->together.begin(), rank->together.end());
    }
    excess_ = ExcessOverPeers(rounds_, part.seconds);
    std::ranges::transform(excess_, lags_.begin(), Lag::Of);
    tolerance_ = builder.options().tolerance.value_or(group[0]->is_gpu ? ToleranceAmong(lags_)
                                                                       : kCpuPeerTolerance);
  }

  void Judge() {
    std::vector<size_t> others;
    for (size_t i = 0; i < group_.size(); ++i) {
      if (!ReportIfSlow(i, 0, tolerance_) &&
          !ReportIfSlow(i, group_[i]->alone.size(), kTogetherToleranceFactor * tolerance_)) {
        others.push_back(i);
      }
    }
    if (const std::vector<int> unsteady = IntermittentlySlowRanks(others); !unsteady.empty()) {
      builder_.AddDoubt("%s comes and goes, on %s; run again when nothing else uses the machines",
                        part_.cause, ListRanks(unsteady));
    } else if (const std::vector<int> fast = FastRanks();
               !fast.empty() && others.size() == group_.size()) {
      builder_.AddDoubt("in %s, most ranks are well behind %s, so most may be faulty", part_.noun,
                        ListRanks(fast));
    }
    const double worst = std::max(0.0, std::ranges::max(lags_, {}, &Lag::typical).typical());
    builder_.EndCriterion(absl::StrCat("lag behind peers in ", part_.noun), Percent(worst),
                          Percent(tolerance_));
  }

 private:
  // Adds a finding and returns true if rank `i` is consistently slow from `first_round` on.
  bool ReportIfSlow(size_t i, size_t first_round, double tolerance) {
    if (first_round == excess_[i].size()) return false;
    const Lag lag = Lag::Of(std::span(excess_[i]).subspan(first_round));
    if (!lag.IsPersistent(tolerance)) return false;
    const double seconds = MedianSplit(std::span(rounds_[i]).subspan(first_round)).*part_.seconds;
    builder_.AddFinding(
        *group_[i], part_.cause,
        absl::StrFormat("%sit %s for %.2f ms a step, which makes it %.1f%% slower than its peers; "
                        "%.1f%% is tolerated",
                        first_round > 0 ? "when the ranks work together, " : "", part_.verb,
                        1000 * seconds, 100 * lag.typical(), 100 * tolerance));
    return true;
  }

  // Returns the rank numbers of the members at `indices` that are slow intermittently.
  std::vector<int> IntermittentlySlowRanks(std::span<const size_t> indices) const {
    const double disturbance = std::max(kDisturbedExcess, 2 * tolerance_);
    std::set<int> unsteady;
    std::set<int> disturbing;
    std::vector<double> worst(excess_[0].size());
    for (const size_t i : indices) {
      const std::span together = std::span(excess_[i]).subspan(group_[i]->alone.size());
      if (lags_[i].typical() > tolerance_ ||
          (!together.empty() &&
           Lag::Of(together).typical() > kTogetherToleranceFactor * tolerance_)) {
        unsteady.insert(group_[i]->rank);
      }
      if (std::ranges::max(excess_[i]) > disturbance) disturbing.insert(group_[i]->rank);
      std::ranges::transform(worst, excess_[i], worst.begin(), std::ranges::max);
    }
    const double disturbed =
        std::ranges::count_if(worst, [&](double e) { return e > disturbance; });
    const double lost = std::reduce(worst.begin(), worst.end());
    if (disturbed >= kMaxDisturbedFraction * worst.size() ||
        lost > kMaxMeanWorstExcess * worst.size())
      unsteady.merge(disturbing);
    return {unsteady.begin(), unsteady.end()};
  }

  // Returns the ranks that are much faster than their peers. If most ranks are slow, then so is the
  // median, and the healthy ranks stand out as fast.
  std::vector<int> FastRanks() const {
    std::vector<int> fast;
    for (size_t i = 0; i < group_.size(); ++i) {
      const double peers_excess = 1 / (1 + lags_[i].typical()) - 1;
      if (peers_excess > std::max(kMaxTolerance, tolerance_)) fast.push_back(group_[i]->rank);
    }
    return fast;
  }

  const PeerGroup& group_;
  const StepPart& part_;
  VerdictBuilder& builder_;
  std::vector<Rounds> rounds_;
  std::vector<std::vector<double>> excess_;
  std::vector<Lag> lags_;
  double tolerance_;
};

}  // namespace

void JudgeAgainstPeers(const PeerGroup& group, VerdictBuilder& builder) {
  for (const StepPart& part : kLocalStepParts) PeerComparison(group, part, builder).Judge();
}

}  // namespace trainmark::cli::accept
