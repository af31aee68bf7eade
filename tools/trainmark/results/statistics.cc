#include "tools/trainmark/results/statistics.h"

#include <algorithm>
#include <array>
#include <cmath>

namespace trainmark::cli {
namespace {

// Returns the 99.5th percentile of Student's t distribution. Within the table, the degrees of
// freedom are rounded down, which widens the interval.
double StudentTQuantile(double degrees) {
  constexpr std::array kTable = {63.657, 9.925, 5.841, 4.604, 4.032, 3.707, 3.499, 3.355, 3.250};
  const auto whole = static_cast<size_t>(std::max(degrees + 1e-9, 1.0));
  if (whole <= kTable.size()) return kTable[whole - 1];
  return 2.576 + 4.917 / degrees + 10.2 / (degrees * degrees);
}

}  // namespace

SampleStats SampleStats::Of(std::span<const double> values) {
  SampleStats sample = {.count = std::ssize(values)};
  for (const double value : values) sample.mean += value / sample.count;
  double squares = 0;
  for (const double value : values) squares += (value - sample.mean) * (value - sample.mean);
  if (sample.count > 1) sample.stddev = std::sqrt(squares / (sample.count - 1));
  return sample;
}

std::optional<double> MarginOfDifference(const SampleStats& a, const SampleStats& b) {
  if (a.count < 2 || b.count < 2) return std::nullopt;
  const double first = a.stddev * a.stddev / a.count;
  const double second = b.stddev * b.stddev / b.count;
  const double variance = first + second;
  if (variance == 0) return 0;
  const double degrees =
      variance * variance / (first * first / (a.count - 1) + second * second / (b.count - 1));
  return StudentTQuantile(degrees) * std::sqrt(variance);
}

}  // namespace trainmark::cli
