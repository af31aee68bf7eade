#ifndef TRAINMARK_WORKLOADS_RESNET_DATA_DECODER_TRIAL_H_
#define TRAINMARK_WORKLOADS_RESNET_DATA_DECODER_TRIAL_H_

#include <functional>

#include "common/train/workload.h"
#include "workloads/resnet/config.pb.h"

namespace trainmark::resnet {

// Returns the trial that qualifies the fast path `nvjpeg`, for Measurement::create_input_trial. The
// trial has the loader's threads read synthetic JPEG files of ImageNet's usual size, with the path
// and without it. The path qualifies only if its pixels agree with the host's, and decoding on the
// host is not clearly faster.
std::function<void()> CreateDecoderTrial(const WorkloadContext& context, const InputConfig& config);

}  // namespace trainmark::resnet

#endif  // TRAINMARK_WORKLOADS_RESNET_DATA_DECODER_TRIAL_H_
