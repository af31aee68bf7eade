// Predicts frames with a trained network. W: windows.

#ifndef TRAINMARK_WORKLOADS_VIDEO_FORECASTER_H_
#define TRAINMARK_WORKLOADS_VIDEO_FORECASTER_H_

#include <cstdint>
#include <vector>

#include "common/base/random.h"
#include "torch/types.h"
#include "workloads/video/model/codec.h"
#include "workloads/video/model/diffusion.h"
#include "workloads/video/model/transformer.h"

namespace trainmark::video {

// Where some windows stand, and where their poses lead.
struct Outlook {
  // Those of the rows, which are int64 on the host.
  Outlook Select(const torch::Tensor& rows) const;

  torch::Tensor context;      // [W, frames, C, side, side], on the device.
  torch::Tensor has_actions;  // [W], on the device.
  // On the host.
  torch::Tensor poses;  // [W, offsets, 3], from the end of the first context on.
  torch::Tensor ids;    // [W] int64, by which the noise is keyed.
  int64_t offset = 0;   // Of the context's last frame.
};

// What it refers to outlives it. Frames are [W, size, size, 3] uint8, on the device.
class Forecaster {
 public:
  Forecaster(const Transformer& network, const Diffusion& diffusion, const Codec& codec,
             uint64_t seed)
      : network_(network), diffusion_(diffusion), codec_(codec), key_(seed, "sampler") {}

  // Samples the frames at `offset` directly. Throws if the network's output is not finite.
  torch::Tensor Jump(const Outlook& outlook, int64_t offset) const;

  // A step of a rollout: jumps `frames` on, and takes the result into the context.
  torch::Tensor Advance(Outlook& outlook, int64_t frames) const;

 private:
  const Transformer& network_;
  const Diffusion& diffusion_;
  const Codec& codec_;
  RandomKey key_;
};

}  // namespace trainmark::video

#endif  // TRAINMARK_WORKLOADS_VIDEO_FORECASTER_H_
