#ifndef TRAINMARK_WORKLOADS_VIDEO_DATA_NOISE_H_
#define TRAINMARK_WORKLOADS_VIDEO_DATA_NOISE_H_

#include <algorithm>

#include "common/base/random.h"
#include "torch/types.h"

namespace trainmark::video {

// Returns standard normal values drawn from `random`, in fp32 and on the host.
inline torch::Tensor RandomNormals(RandomStream& random, c10::IntArrayRef shape) {
  torch::Tensor values = torch::empty(shape);
  std::generate_n(values.data_ptr<float>(), values.numel(), [&] { return random.Normal(); });
  return values;
}

}  // namespace trainmark::video

#endif  // TRAINMARK_WORKLOADS_VIDEO_DATA_NOISE_H_
