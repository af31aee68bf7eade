// Statistics for finding a straggler: a rank that slows down all the others. Whole step times
// cannot reveal a straggler, because every rank waits for it, so the parts of the step are
// compared.
//
// Round: a few steps that all ranks take at the same time. Comparing ranks within a round cancels
// any slowdown that they share, and a rank must stay slow over many rounds to count.
// Peers: the other ranks. A rank is compared with their median.
// Excess: how much longer a rank takes than its peers for one part of the step, as a fraction of
// the peers' local time (input plus compute).
//
//   const auto excess = ExcessOverPeers(rounds_by_rank, &StepSplit::compute);
//   const bool slow = Lag::Of(excess[rank]).IsPersistent(/*tolerance=*/0.1);

#ifndef TRAINMARK_COMMON_LOGGING_STRAGGLERS_H_
#define TRAINMARK_COMMON_LOGGING_STRAGGLERS_H_

#include <span>
#include <vector>

#include "common/base/median.h"

namespace trainmark {

// The breakdown of one rank's step time, in seconds.
struct StepSplit {
  double local() const { return input + compute; }
  double whole() const { return local() + collectives; }

  double input = 0;
  double compute = 0;
  double collectives = 0;
};

// One rank's mean step times, with one entry per round.
using Rounds = std::vector<StepSplit>;

// Returns the median of each part separately. `rounds` must not be empty.
StepSplit MedianSplit(std::span<const StepSplit> rounds);

// Returns the excess in `part`, indexed by [rank][round]. Requires at least two ranks, all with the
// same number of rounds.
std::vector<std::vector<double>> ExcessOverPeers(std::span<const Rounds> ranks,
                                                 double StepSplit::* part);

// Measures the noise in the result of ExcessOverPeers. Returns the median over ranks of the
// standard error of a rank's mean excess. Requires at least two rounds.
double MedianStandardError(std::span<const std::vector<double>> excess);

// How far one rank lags behind its peers. The rounds are split into up to five consecutive groups.
// Averaging within a group evens out noise, and a brief disturbance affects only its own group.
struct Lag {
  // `excess` holds one rank's excess in each round, and must not be empty.
  static Lag Of(std::span<const double> excess);

  // The median of the groups' excesses.
  double typical() const { return Median(group_excess); }
  // Whether typical() exceeds `tolerance`, and all groups but at most one exceed half of
  // `tolerance`.
  bool IsPersistent(double tolerance) const;

  // The mean excess in each group.
  std::vector<double> group_excess;
};

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_LOGGING_STRAGGLERS_H_
