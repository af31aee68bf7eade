// Running statistics of losses and timings, like torchvision's SmoothedValue.

#ifndef TRAINMARK_COMMON_LOGGING_METER_H_
#define TRAINMARK_COMMON_LOGGING_METER_H_

#include <cstdint>
#include <deque>
#include <map>
#include <optional>
#include <string>
#include <string_view>

namespace trainmark {

// Summarises a stream of numbers in constant memory. GlobalMean is the weighted mean of all values,
// and the other statistics cover the last `window` values. Reading does not reset the meter. Each
// statistic is nullopt if there are no values, and NaN if a value that it covers is NaN.
class Meter {
 public:
  explicit Meter(int64_t window = 20) : window_(window) {}

  // `weight` affects only GlobalMean. It is typically the number of samples that `value` averages.
  void Add(double value, double weight = 1);

  // Adds another rank's values, so that the window holds the recent values of both meters.
  void Merge(const Meter& other);

  std::optional<double> Median() const;
  std::optional<double> Max() const;
  std::optional<double> GlobalMean() const;

  // Serialize encodes the meter for sending to another rank. Parse accepts only Serialize's output.
  std::string Serialize() const;
  static Meter Parse(std::string_view bytes);

 private:
  int64_t window_;
  std::deque<double> recent_;
  double weighted_sum_ = 0;
  double weight_ = 0;
};

// Meters by name. Each meter counts separately, so a value may be missing at some steps.
using Meters = std::map<std::string, Meter>;

// Returns the GlobalMean of each meter that has values.
std::map<std::string, double> GlobalMeans(const Meters& meters);

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_LOGGING_METER_H_
