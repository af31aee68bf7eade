#ifndef TRAINMARK_TOOLS_TRAINMARK_RESULTS_STATISTICS_H_
#define TRAINMARK_TOOLS_TRAINMARK_RESULTS_STATISTICS_H_

#include <cstdint>
#include <optional>
#include <span>

namespace trainmark::cli {

// Of values that are independent and roughly normal.
struct Sample {
  static Sample Of(std::span<const double> values);

  // With each value multiplied.
  Sample Times(double factor) const { return {count, mean * factor, deviation * factor}; }

  int64_t count = 0;
  double mean = 0;
  double deviation = 0;  // Zero for a single value.
};

// Half the width of the 99% interval for the difference of the two means, by Welch's test. Each
// needs two values or more.
std::optional<double> MarginOfDifference(const Sample& a, const Sample& b);

}  // namespace trainmark::cli

#endif  // TRAINMARK_TOOLS_TRAINMARK_RESULTS_STATISTICS_H_
