// The median of a list of numbers.

#ifndef TRAINMARK_COMMON_BASE_MEDIAN_H_
#define TRAINMARK_COMMON_BASE_MEDIAN_H_

#include <algorithm>
#include <cmath>
#include <vector>

namespace trainmark {

// `values` must not be empty. Returns NaN if any value is NaN.
inline double Median(std::vector<double> values) {
  if (std::ranges::any_of(values, [](double value) { return std::isnan(value); })) return NAN;
  std::ranges::sort(values);
  return (values[(values.size() - 1) / 2] + values[values.size() / 2]) / 2;
}

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_BASE_MEDIAN_H_
