// Finds the rank that holds the others up. Step times cannot, since all wait for it.
//
// Round: some steps that all ranks take at the same time. Comparing ranks within a round cancels
//   whatever slows them all, and a slowdown has to last through the rounds to count.
// Peers: the other ranks, of which the median counts.
// Excess: how much longer a rank takes for a part of the step than its peers, as a share of their
//   local time.

#ifndef TRAINMARK_COMMON_LOGGING_STRAGGLERS_H_
#define TRAINMARK_COMMON_LOGGING_STRAGGLERS_H_

#include <span>
#include <vector>

#include "common/base/median.h"

namespace trainmark {

// Where one rank's step goes, in seconds.
struct StepSplit {
  double local() const { return input + compute; }
  double whole() const { return local() + collectives; }

  double input = 0;
  double compute = 0;
  double collectives = 0;
};

// One rank's mean step in each round.
using Rounds = std::vector<StepSplit>;

// Of each part by itself. There must be a round.
StepSplit MedianSplit(std::span<const StepSplit> rounds);

// By rank and round. It takes two ranks or more, with equally many rounds.
std::vector<std::vector<double>> ExcessOverPeers(std::span<const Rounds> ranks,
                                                 double StepSplit::* part);

// How far noise may have moved a rank's mean excess: its standard error, for the median rank. It
// takes two rounds or more.
double Uncertainty(std::span<const std::vector<double>> excess);

// The rounds are cut into five stretches. Averaging within each evens out noise, and a disturbance
// spoils only the stretch that it falls in.
struct Lag {
  // `excess` is one rank's, by round. There must be a round.
  static Lag Of(std::span<const double> excess);

  // The excess of the median stretch.
  double typical() const { return Median(stretches); }
  // Whether that is past the tolerance, and all stretches but one are past half of it.
  bool Lasts(double tolerance) const;

  std::vector<double> stretches;
};

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_LOGGING_STRAGGLERS_H_
