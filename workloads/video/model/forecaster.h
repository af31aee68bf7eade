// Predicts future frames with a trained network, either in one jump or by an autoregressive
// rollout. W: windows. An offset counts frames from the end of the original context.
//
//   torch::Tensor fourth = forecaster.Jump(state, /*offset=*/4);
//   for (int i = 0; i < 4; ++i) fourth = forecaster.Advance(state, /*frames=*/1);

#ifndef TRAINMARK_WORKLOADS_VIDEO_MODEL_FORECASTER_H_
#define TRAINMARK_WORKLOADS_VIDEO_MODEL_FORECASTER_H_

#include <cstdint>
#include <vector>

#include "common/base/random.h"
#include "torch/types.h"
#include "workloads/video/model/codec.h"
#include "workloads/video/model/diffusion.h"
#include "workloads/video/model/transformer.h"

namespace trainmark::video {

// The current context of some windows, and the poses that their cameras will follow.
struct RolloutState {
  // Returns the state of the windows in `rows`, which is int64 and on the host.
  RolloutState Select(const torch::Tensor& rows) const;

  torch::Tensor context;      // [W, frames, C, side, side], on the device.
  torch::Tensor has_actions;  // [W], on the device.
  torch::Tensor robots;       // [W] int64, on the device. Undefined without model.motion.
  // These two are on the host.
  torch::Tensor poses;  // [W, offsets, 3], indexed by offset.
  torch::Tensor ids;    // [W] int64 sample ids, which key the sampler's noise.
  int64_t offset = 0;   // The offset of the current context's last frame.
};

// The network, diffusion and codec must outlive this object. The frames that it returns are
// [W, size, size, 3] uint8, on the device.
class Forecaster {
 public:
  Forecaster(const Transformer& network, const Diffusion& diffusion, const Codec& codec,
             uint64_t seed)
      : network_(network), diffusion_(diffusion), codec_(codec), key_(seed, "sampler") {}

  // Samples the frames at `offset` directly. Throws if the network's output is not finite.
  torch::Tensor Jump(const RolloutState& state, int64_t offset) const;

  // One step of a rollout. Predicts the frame that is `frames` ahead, appends it to the context,
  // and drops the oldest context frame.
  torch::Tensor Advance(RolloutState& state, int64_t frames) const;

 private:
  const Transformer& network_;
  const Diffusion& diffusion_;
  const Codec& codec_;
  RandomKey key_;
};

}  // namespace trainmark::video

#endif  // TRAINMARK_WORKLOADS_VIDEO_MODEL_FORECASTER_H_
