#include "common/train/run/target.h"

#include <algorithm>
#include <cmath>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "common/base/spelling.h"
#include "common/base/status.h"

namespace trainmark {
namespace {

std::vector<Threshold> Thresholds(const TargetConfig& target) {
  if (!target.enabled()) return {};
  std::vector<Threshold> all(1);
  all[0].set_metric(target.metric());
  if (target.has_at_least()) all[0].set_at_least(target.at_least());
  if (target.has_at_most()) all[0].set_at_most(target.at_most());
  all.insert(all.end(), target.also().begin(), target.also().end());
  return all;
}

}  // namespace

EvaluationConfig RoundCadence(EvaluationConfig cadence, int64_t samples, int64_t batch_size) {
  if (cadence.has_every_samples() && !cadence.has_every_steps()) {
    cadence.set_every_steps((cadence.every_samples() + batch_size - 1) / batch_size);
  }
  if (cadence.round_down() && !cadence.has_every_steps() && !cadence.has_first_epoch()) {
    // A decimal such as 0.05 may be stored as a little less.
    const double steps = cadence.every_epochs() * samples / batch_size * (1 + 1e-15);
    cadence.set_every_steps(std::max<int64_t>(steps, 1));
  }
  return cadence;
}

int64_t NextEvaluation(const EvaluationConfig& cadence, int64_t steps_per_epoch, int64_t step) {
  if (cadence.has_every_steps()) {
    return (std::max(step / cadence.every_steps(), cadence.skipped()) + 1) * cadence.every_steps();
  }
  // Each evaluation's step is rounded separately, so that a fractional interval does not drift from
  // the epochs.
  const double interval = cadence.every_epochs() * steps_per_epoch;
  const double first =
      cadence.has_first_epoch() ? cadence.first_epoch() * steps_per_epoch : interval;
  const double passed =
      std::max<double>(std::ceil((step + 0.5 - first) / interval), cadence.skipped());
  return std::max<int64_t>(std::llround(first + passed * interval), step + 1);
}

absl::Status Validate(const TargetConfig& target, std::span<const std::string> metrics) {
  for (const Threshold& threshold : Thresholds(target)) {
    if (std::ranges::count(metrics, threshold.metric()) == 0) {
      return BadInput("target.metric: there is no metric '%s'; %s", threshold.metric(),
                      Suggest(threshold.metric(), metrics));
    }
    if (!threshold.has_at_least() && !threshold.has_at_most()) {
      return BadInput("the target for %s needs target.at_least or target.at_most",
                      threshold.metric());
    }
  }
  return absl::OkStatus();
}

bool IsMet(const TargetConfig& target, const Metrics& metrics) {
  return target.enabled() &&
         std::ranges::all_of(Thresholds(target), [&](const Threshold& threshold) {
           const double value = metrics.at(std::string(threshold.metric()));
           return (!threshold.has_at_least() || value >= threshold.at_least()) &&
                  (!threshold.has_at_most() || value <= threshold.at_most());
         });
}

std::string Describe(const TargetConfig& target) {
  std::vector<std::string> parts;
  for (const Threshold& threshold : Thresholds(target)) {
    if (threshold.has_at_least()) {
      parts.push_back(absl::StrCat(threshold.metric(), " >= ", threshold.at_least()));
    }
    if (threshold.has_at_most()) {
      parts.push_back(absl::StrCat(threshold.metric(), " <= ", threshold.at_most()));
    }
  }
  return parts.empty() ? "none" : absl::StrJoin(parts, " and ");
}

}  // namespace trainmark
