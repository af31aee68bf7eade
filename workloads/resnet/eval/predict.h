// ResNet's `predict` command.

#ifndef TRAINMARK_WORKLOADS_RESNET_EVAL_PREDICT_H_
#define TRAINMARK_WORKLOADS_RESNET_EVAL_PREDICT_H_

#include <string>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "common/data/image_files.h"
#include "common/formats/json.h"
#include "common/train/context.h"
#include "workloads/resnet/eval/evaluator.h"

namespace trainmark::resnet {

// Calls `emit` with a record for each file: its most probable class, the probability, and the
// class's name if `classes` has one.
absl::Status PredictClasses(const Classifier& classify, const std::vector<ImageFile>& files,
                            const std::vector<std::string>& classes, const WorkloadContext& context,
                            absl::FunctionRef<absl::Status(const Json&)> emit);

}  // namespace trainmark::resnet

#endif  // TRAINMARK_WORKLOADS_RESNET_EVAL_PREDICT_H_
