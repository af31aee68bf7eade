#ifndef TRAINMARK_WORKLOADS_VIDEO_PREDICT_H_
#define TRAINMARK_WORKLOADS_VIDEO_PREDICT_H_

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "common/formats/json.h"
#include "common/train/workload.h"
#include "workloads/video/config.pb.h"
#include "workloads/video/forecaster.h"
#include "workloads/video/model/codec.h"

namespace trainmark::video {

// Rolls each clip of --data out, and writes a video of the prediction beside the truth.
absl::Status PredictClips(const Forecaster& forecaster, const Codec& codec,
                          const VideoConfig& config, const WorkloadContext& context,
                          absl::FunctionRef<absl::Status(const Json&)> emit);

}  // namespace trainmark::video

#endif  // TRAINMARK_WORKLOADS_VIDEO_PREDICT_H_
