#include "common/formats/benchmark.h"

#include <algorithm>
#include <cmath>

#include "absl/strings/str_format.h"

namespace trainmark {
namespace {

bool IsWhole(double number) { return std::abs(number - std::round(number)) < 1e-6; }

bool Applies(const Limit& limit, const Json& logged, double batch) {
  for (const auto& [key, value] : limit.when.items()) {
    if (logged.value(key, Json()) != value) return false;
  }
  return batch >= limit.least_batch && batch < limit.below_batch;
}

bool SamplesAreMultipleOf(const Json& steps, const std::vector<double>& units, double batch) {
  if (!steps.is_array() || steps.size() != units.size() ||
      !std::ranges::all_of(steps, &Json::is_number))
    return false;
  const double multiple = std::round(steps[0].get<double>() * batch / units[0]);
  return std::ranges::equal(steps, units, [&](const Json& step, double unit) {
    return std::abs(step.get<double>() - multiple * unit / batch) < 1;
  });
}

// Describes what `value` must be, or returns an empty string if `value` satisfies the limit.
std::string Requirement(const Limit& limit, const Json& value, double batch) {
  const std::string wanted = ToText(limit.value);
  const double ratio = value.is_number() && limit.value.is_number()
                           ? value.get<double>() / limit.value.get<double>()
                           : NAN;
  switch (limit.test) {
    case Limit::kEquals:
      return value == limit.value ? "" : wanted;
    case Limit::kMultipleOf:
      return IsWhole(ratio) ? "" : "a multiple of " + wanted;
    case Limit::kMultipleOrFractionOf:
      return IsWhole(ratio) || IsWhole(1 / ratio) ? "" : wanted + " times or over a whole number";
    case Limit::kPowerOfTwoTimes:
      return IsWhole(std::log2(ratio)) ? "" : wanted + " times a power of 2";
    case Limit::kSamplesAreMultipleOf:
      return SamplesAreMultipleOf(value, limit.value.get<std::vector<double>>(), batch)
                 ? ""
                 : "a whole multiple of " + wanted + ", divided by the batch size";
  }
  return "";
}

}  // namespace

std::vector<std::string> LimitViolations(const Benchmark& benchmark, const Json& logged) {
  const Json size = logged.value("global_batch_size", Json());
  const double batch = size.is_number() ? size.get<double>() : 0;
  std::vector<std::string> broken;
  for (const Limit& limit : benchmark.limits) {
    if (!Applies(limit, logged, batch)) continue;
    const Json value = logged.value(limit.key, Json());
    const std::string requirement = Requirement(limit, value, batch);
    if (!requirement.empty())
      broken.push_back(
          absl::StrFormat("%s is %s, and must be %s", limit.key, ToText(value), requirement));
  }
  return broken;
}

}  // namespace trainmark
