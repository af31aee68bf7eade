#include "tools/trainmark/results/statistics.h"

#include <algorithm>
#include <array>
#include <cmath>

namespace trainmark::cli {
namespace {

// The 99.5th percentile of Student's t. Fewer degrees stand in for more, which errs on the wide
// side.
double Quantile(double degrees) {
  constexpr std::array kFirst = {63.657, 9.925, 5.841, 4.604, 4.032, 3.707, 3.499, 3.355, 3.250};
  const auto whole = static_cast<size_t>(std::max(degrees + 1e-9, 1.0));
  if (whole <= kFirst.size()) return kFirst[whole - 1];
  return 2.576 + 4.917 / degrees + 10.2 / (degrees * degrees);
}

}  // namespace

Sample Sample::Of(std::span<const double> values) {
  Sample sample = {.count = std::ssize(values)};
  for (const double value : values) sample.mean += value / sample.count;
  double squares = 0;
  for (const double value : values) squares += (value - sample.mean) * (value - sample.mean);
  if (sample.count > 1) sample.deviation = std::sqrt(squares / (sample.count - 1));
  return sample;
}

std::optional<double> MarginOfDifference(const Sample& a, const Sample& b) {
  if (a.count < 2 || b.count < 2) return std::nullopt;
  const double first = a.deviation * a.deviation / a.count;
  const double second = b.deviation * b.deviation / b.count;
  const double variance = first + second;
  if (variance == 0) return 0;
  const double degrees =
      variance * variance / (first * first / (a.count - 1) + second * second / (b.count - 1));
  return Quantile(degrees) * std::sqrt(variance);
}

}  // namespace trainmark::cli
