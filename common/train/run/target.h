// The evaluation cadence, which says when a run is evaluated, and the target, which says when its
// metrics are good enough to stop.

#ifndef TRAINMARK_COMMON_TRAIN_RUN_TARGET_H_
#define TRAINMARK_COMMON_TRAIN_RUN_TARGET_H_

#include <cstdint>
#include <span>
#include <string>

#include "absl/status/status.h"
#include "common/logging/progress_line.h"
#include "common/train/run/run.pb.h"

namespace trainmark {

// Applies evaluation.every_samples and round_down: converts the interval to a whole number of
// steps, for a training split of `samples` samples and a global batch of `batch_size`.
EvaluationConfig RoundCadence(EvaluationConfig cadence, int64_t samples, int64_t batch_size);

// Returns the first step after `step` that is followed by an evaluation.
int64_t NextEvaluation(const EvaluationConfig& cadence, int64_t steps_per_epoch, int64_t step);

// Checks that every threshold has a bound and names one of the workload's `metrics`.
absl::Status Validate(const TargetConfig& target, std::span<const std::string> metrics);

// A disabled target is never met, and a metric that is NaN meets no threshold.
bool IsMet(const TargetConfig& target, const Metrics& metrics);

// Returns text such as "top1 >= 0.759", or "none".
std::string Describe(const TargetConfig& target);

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_TRAIN_RUN_TARGET_H_
