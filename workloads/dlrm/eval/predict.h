// DLRM's `predict` command, which emits one JSON record with a click probability per sample.

#ifndef TRAINMARK_WORKLOADS_DLRM_EVAL_PREDICT_H_
#define TRAINMARK_WORKLOADS_DLRM_EVAL_PREDICT_H_

#include <string>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "common/data/dataset.h"
#include "common/formats/json.h"
#include "common/train/workload.h"
#include "workloads/dlrm/model/model.h"

namespace trainmark::dlrm {

using Emit = absl::FunctionRef<absl::Status(const Json&)>;

// Predicts each line of the text file or files in --data. `vocabulary_sha256` is the digest that is
// stored with the weights. If ids are renumbered, that vocabulary must be in the cache.
absl::Status PredictText(const WorkloadContext& context, const std::string& vocabulary_sha256,
                         Model& model, Emit emit);

// Predicts each sample of `dataset`.
absl::Status PredictSamples(const WorkloadContext& context, const Dataset& dataset, Model& model,
                            Emit emit);

}  // namespace trainmark::dlrm

#endif  // TRAINMARK_WORKLOADS_DLRM_EVAL_PREDICT_H_
