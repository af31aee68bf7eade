// MLPerf's reference convergence points: how many epochs its own code needs at each batch size.
// Closed runs that need fewer have been lucky, and their score is scaled up to make up for that.

#ifndef TRAINMARK_TOOLS_TRAINMARK_RESULTS_REFERENCE_POINTS_H_
#define TRAINMARK_TOOLS_TRAINMARK_RESULTS_REFERENCE_POINTS_H_

#include <optional>
#include <string_view>

#include "tools/trainmark/results/series.h"

namespace trainmark::cli {

// The mean for a benchmark at a batch size, interpolated as MLPerf's checker does it. Nothing for a
// benchmark without points, or a batch above the largest.
std::optional<double> ReferenceEpochs(std::string_view benchmark, double batch_size);

// What the score of these runs is multiplied by. It is 1 unless they are closed, have a score, and
// converged sooner than the reference.
double ScalingFactor(const Series& series);

}  // namespace trainmark::cli

#endif  // TRAINMARK_TOOLS_TRAINMARK_RESULTS_REFERENCE_POINTS_H_
