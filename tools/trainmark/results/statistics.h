// Means, standard deviations and confidence intervals, for comparing times.

#ifndef TRAINMARK_TOOLS_TRAINMARK_RESULTS_STATISTICS_H_
#define TRAINMARK_TOOLS_TRAINMARK_RESULTS_STATISTICS_H_

#include <cstdint>
#include <optional>
#include <span>

namespace trainmark::cli {

// The statistics of values that are assumed to be independent and roughly normal.
struct SampleStats {
  static SampleStats Of(std::span<const double> values);

  // Returns the statistics of the values multiplied by `factor`.
  SampleStats Scaled(double factor) const { return {count, mean * factor, stddev * factor}; }

  int64_t count = 0;
  double mean = 0;
  double stddev = 0;  // Zero for a single value.
};

// Returns half the width of the 99% confidence interval for the difference of the two means, by
// Welch's t-test, or nullopt if either side has fewer than two values.
std::optional<double> MarginOfDifference(const SampleStats& a, const SampleStats& b);

}  // namespace trainmark::cli

#endif  // TRAINMARK_TOOLS_TRAINMARK_RESULTS_STATISTICS_H_
