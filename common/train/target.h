// When a run is evaluated, and when it is good enough.

#ifndef TRAINMARK_COMMON_TRAIN_TARGET_H_
#define TRAINMARK_COMMON_TRAIN_TARGET_H_

#include <cstdint>
#include <span>
#include <string>

#include "absl/status/status.h"
#include "common/logging/progress_line.h"
#include "common/train/run.pb.h"

namespace trainmark {

// The cadence with round_down carried out, for so many training samples in batches of this size.
EvaluationConfig RoundCadence(EvaluationConfig cadence, int64_t samples, int64_t batch_size);

// The first step after `step` at whose end the cadence calls for an evaluation.
int64_t NextEvaluation(const EvaluationConfig& cadence, int64_t steps_per_epoch, int64_t step);

// `metrics` are the names that the workload reports.
absl::Status Validate(const TargetConfig& target, std::span<const std::string> metrics);

// A target that is not enabled is never met, and a NaN meets none.
bool IsMet(const TargetConfig& target, const Metrics& metrics);

// "top1 >= 0.759", or "none".
std::string Describe(const TargetConfig& target);

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_TRAIN_TARGET_H_
