#ifndef TRAINMARK_COMMON_TRAIN_EVALUATE_H_
#define TRAINMARK_COMMON_TRAIN_EVALUATE_H_

#include <cstdint>

#include "absl/status/statusor.h"
#include "common/data/dataset.h"
#include "common/logging/progress_line.h"
#include "common/train/job.h"

namespace trainmark {

struct Evaluation {
  Metrics metrics;
  int64_t samples = 0;  // Counted as they were scored, over all ranks.
};

// Collective. Scores each sample of `dataset` exactly once, with the leader's buffers.
absl::StatusOr<Evaluation> Evaluate(Job& job, const Dataset& dataset);

// Collective. Scores made-up batches in the shapes that a split of this many samples has, so that
// cuDNN chooses its algorithms before the clock starts.
void WarmUpEvaluation(Job& job, int64_t samples);

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_TRAIN_EVALUATE_H_
