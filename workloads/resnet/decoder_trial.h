#ifndef TRAINMARK_WORKLOADS_RESNET_DECODER_TRIAL_H_
#define TRAINMARK_WORKLOADS_RESNET_DECODER_TRIAL_H_

#include <functional>

#include "common/train/workload.h"
#include "workloads/resnet/config.pb.h"

namespace trainmark::resnet {

// For Workload::CreateInputTrial. It has the loader's threads read drawn JPEG files of ImageNet's
// usual size, with the fast path `nvjpeg` and without. So that path qualifies only where its pixels
// agree with the host's, and the host's threads are not clearly faster.
std::function<void()> CreateDecoderTrial(const WorkloadContext& context, const InputConfig& config);

}  // namespace trainmark::resnet

#endif  // TRAINMARK_WORKLOADS_RESNET_DECODER_TRIAL_H_
