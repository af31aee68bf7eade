#ifndef TRAINMARK_WORKLOADS_DLRM_PREDICT_H_
#define TRAINMARK_WORKLOADS_DLRM_PREDICT_H_

#include <string>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "common/data/dataset.h"
#include "common/formats/json.h"
#include "common/train/workload.h"
#include "workloads/dlrm/model.h"

namespace trainmark::dlrm {

using Emit = absl::FunctionRef<absl::Status(const Json&)>;

// A click score for each line of the text that --data is or holds. `vocabulary` is the digest that
// the weights have of their numbering of ids.
absl::Status PredictText(const WorkloadContext& context, const std::string& vocabulary,
                         Model& model, Emit emit);

// The same for each sample of a data set.
absl::Status PredictSamples(const WorkloadContext& context, const Dataset& dataset, Model& model,
                            Emit emit);

}  // namespace trainmark::dlrm

#endif  // TRAINMARK_WORKLOADS_DLRM_PREDICT_H_
