// MLPerf's reference convergence points (RCPs): how many epochs or samples the MLPerf reference
// needs at each batch size. Closed runs that need fewer have been lucky, and their score is scaled
// up to compensate.

#ifndef TRAINMARK_TOOLS_TRAINMARK_RESULTS_REFERENCE_POINTS_H_
#define TRAINMARK_TOOLS_TRAINMARK_RESULTS_REFERENCE_POINTS_H_

#include "tools/trainmark/results/series.h"

namespace trainmark::cli {

// Returns the factor that multiplies the score. It is 1 unless the runs are in the closed division,
// have a score, and converged sooner than the MLPerf reference.
double ScalingFactor(const Series& series);

}  // namespace trainmark::cli

#endif  // TRAINMARK_TOOLS_TRAINMARK_RESULTS_REFERENCE_POINTS_H_
