// The video workload's `predict` command.

#ifndef TRAINMARK_WORKLOADS_VIDEO_EVAL_PREDICT_H_
#define TRAINMARK_WORKLOADS_VIDEO_EVAL_PREDICT_H_

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "common/formats/json.h"
#include "common/train/workload.h"
#include "workloads/video/config.pb.h"
#include "workloads/video/model/codec.h"
#include "workloads/video/model/forecaster.h"

namespace trainmark::video {

// Rolls out each clip in --data, writes a video with the prediction beside the true frames, and
// emits a JSON record with the rollout's PSNR.
absl::Status PredictClips(const Forecaster& forecaster, const Codec& codec,
                          const VideoConfig& config, const WorkloadContext& context,
                          absl::FunctionRef<absl::Status(const Json&)> emit);

}  // namespace trainmark::video

#endif  // TRAINMARK_WORKLOADS_VIDEO_EVAL_PREDICT_H_
