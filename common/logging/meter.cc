#include "common/logging/meter.h"

#include <algorithm>
#include <cmath>
#include <vector>

#include "common/base/median.h"

namespace trainmark {

void Meter::Add(double value, double weight) {
  recent_.push_back(value);
  while (std::ssize(recent_) > window_) recent_.pop_front();
  if (weight != 0) weighted_sum_ += weight * value;
  weight_ += weight;
}

void Meter::Merge(const Meter& other) {
  recent_.insert(recent_.begin(), other.recent_.begin(), other.recent_.end());
  weighted_sum_ += other.weighted_sum_;
  weight_ += other.weight_;
}

std::optional<double> Meter::Median() const {
  if (recent_.empty()) return std::nullopt;
  return trainmark::Median({recent_.begin(), recent_.end()});
}

std::optional<double> Meter::Max() const {
  if (recent_.empty()) return std::nullopt;
  if (std::ranges::any_of(recent_, [](double value) { return std::isnan(value); })) return NAN;
  return std::ranges::max(recent_);
}

std::optional<double> Meter::GlobalMean() const {
  if (weight_ == 0) return std::nullopt;
  return weighted_sum_ / weight_;
}

std::string Meter::Serialize() const {
  std::vector<double> numbers = {static_cast<double>(window_), weighted_sum_, weight_};
  numbers.insert(numbers.end(), recent_.begin(), recent_.end());
  return {reinterpret_cast<const char*>(numbers.data()), numbers.size() * sizeof(double)};
}

Meter Meter::Parse(std::string_view bytes) {
  std::vector<double> numbers(bytes.size() / sizeof(double));
  bytes.copy(reinterpret_cast<char*>(numbers.data()), numbers.size() * sizeof(double));
  Meter meter(numbers.at(0));
  meter.weighted_sum_ = numbers.at(1);
  meter.weight_ = numbers.at(2);
  meter.recent_.assign(numbers.begin() + 3, numbers.end());
  return meter;
}

std::map<std::string, double> GlobalMeans(const Meters& meters) {
  std::map<std::string, double> means;
  for (const auto& [name, meter] : meters) {
    if (const std::optional<double> mean = meter.GlobalMean()) means[name] = *mean;
  }
  return means;
}

}  // namespace trainmark
