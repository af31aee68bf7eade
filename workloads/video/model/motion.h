// The motion network of model.motion. It predicts a frame by moving and blurring the last one, so
// it cannot invent pixels, and has too few inputs to learn a clip by heart. The transformer then
// denoises only what differs from that frame.

#ifndef TRAINMARK_WORKLOADS_VIDEO_MODEL_MOTION_H_
#define TRAINMARK_WORKLOADS_VIDEO_MODEL_MOTION_H_

#include <cstdint>
#include <vector>

#include "absl/functional/function_ref.h"
#include "common/nn/linear.h"
#include "torch/nn/module.h"
#include "torch/types.h"
#include "workloads/video/config.pb.h"
#include "workloads/video/model/conditions.h"
#include "workloads/video/model/noise_schedule.h"

namespace trainmark::video {

class MotionNetwork {
 public:
  // Registers the parameters in `module`, without initialising them.
  MotionNetwork(torch::nn::Module& module, const VideoConfig& config, torch::Device device);

  // The untrained network moves nothing.
  void Initialize(uint64_t seed) const;

  // Sets `moved` and `deviation`.
  void Apply(Conditions& conditions) const;

  // Predicts how the clean frames differ from `moved`, by a `network` that takes and returns
  // [B, C, side, side] of about unit variance. `timesteps` are [B].
  torch::Tensor PredictDetail(absl::FunctionRef<torch::Tensor(const torch::Tensor&)> network,
                              const torch::Tensor& noisy, const torch::Tensor& timesteps,
                              const Conditions& conditions) const;

 private:
  torch::Tensor CellFeatures(const Conditions& conditions, const torch::Tensor& drivers) const;

  // The network runs once for each cell of a grid with so many along a side.
  int64_t cells_;
  std::vector<Linear> layers_;
  NoiseSchedule schedule_;
};

// Each output pixel is a Gaussian-weighted mean of `frames`, [B, C, side, side], around a source
// position. `x`, `y` and the Gaussian's `sigma` are [B, side, side], in pixels.
torch::Tensor SampleWithBlur(const torch::Tensor& frames, const torch::Tensor& x,
                             const torch::Tensor& y, const torch::Tensor& sigma);

// The loss that trains `moved`. It is the logarithm of each goal's squared error, as PSNR is, so a
// still scene counts as much as one that is hard to predict.
torch::Tensor MotionLoss(const Conditions& conditions, const torch::Tensor& goals);

// The loss that trains `deviation`: the negative log-likelihood of the goals under a Gaussian.
torch::Tensor DeviationLoss(const Conditions& conditions, const torch::Tensor& goals);

}  // namespace trainmark::video

#endif  // TRAINMARK_WORKLOADS_VIDEO_MODEL_MOTION_H_
