#ifndef TRAINMARK_COMMON_LOGGING_METER_H_
#define TRAINMARK_COMMON_LOGGING_METER_H_

#include <cstdint>
#include <deque>
#include <map>
#include <optional>
#include <string>
#include <string_view>

namespace trainmark {

// Statistics of a stream of numbers, in constant memory: of the last few, and a weighted mean of
// all. Reading changes nothing. A meter that has no values has no statistics, and a NaN among the
// values makes them NaN.
class Meter {
 public:
  explicit Meter(int64_t window = 20) : window_(window) {}

  // `weight` counts only for GlobalMean: the samples that `value` is the mean of, say.
  void Add(double value, double weight = 1);

  // Takes in another rank's values, so that the window holds both. Last stays this meter's.
  void Merge(const Meter& other);

  std::optional<double> Last() const;
  std::optional<double> Median() const;
  std::optional<double> Mean() const;
  std::optional<double> Max() const;
  std::optional<double> GlobalMean() const;

  // For the way to another rank. Parse takes only what Serialize made.
  std::string Serialize() const;
  static Meter Parse(std::string_view bytes);

 private:
  int64_t window_;
  std::deque<double> recent_;
  double weighted_sum_ = 0;
  double weight_ = 0;
};

// Each has its own count, so a value may be missing at some steps.
using Meters = std::map<std::string, Meter>;

// Of those that have data.
std::map<std::string, double> GlobalMeans(const Meters& meters);

// "0.25 (0.31)": the median of the window and the mean of all. Or "no data".
std::string Format(const Meter& meter);

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_LOGGING_METER_H_
