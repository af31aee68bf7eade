// The `predict` command.

#ifndef TRAINMARK_WORKLOADS_MASKRCNN_EVAL_PREDICT_H_
#define TRAINMARK_WORKLOADS_MASKRCNN_EVAL_PREDICT_H_

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "common/train/workload.h"
#include "workloads/maskrcnn/config.pb.h"
#include "workloads/maskrcnn/data/labels.h"
#include "workloads/maskrcnn/model/model.h"

namespace trainmark::maskrcnn {

// Detects the objects in the image, or folder of images, that --data names. For each image, passes
// a JSON record to `emit` and writes a picture under --out, or under a new folder in runs/.
absl::Status PredictImages(const MaskRcnn& model, const MaskRcnnConfig& config,
                           const Labels& labels, const WorkloadContext& context,
                           absl::FunctionRef<absl::Status(const Json&)> emit);

}  // namespace trainmark::maskrcnn

#endif  // TRAINMARK_WORKLOADS_MASKRCNN_EVAL_PREDICT_H_
