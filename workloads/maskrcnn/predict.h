#ifndef TRAINMARK_WORKLOADS_MASKRCNN_PREDICT_H_
#define TRAINMARK_WORKLOADS_MASKRCNN_PREDICT_H_

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "common/train/workload.h"
#include "workloads/maskrcnn/config.pb.h"
#include "workloads/maskrcnn/data/labels.h"
#include "workloads/maskrcnn/model/model.h"

namespace trainmark::maskrcnn {

// Finds the objects in the image, or the folder of images, that --data names. Each gets a record,
// and a picture below --out or a new folder in runs/.
absl::Status PredictImages(const MaskRcnn& model, const MaskRcnnConfig& config,
                           const Labels& labels, const WorkloadContext& context,
                           absl::FunctionRef<absl::Status(const Json&)> emit);

}  // namespace trainmark::maskrcnn

#endif  // TRAINMARK_WORKLOADS_MASKRCNN_PREDICT_H_
