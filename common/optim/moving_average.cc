#include "common/optim/moving_average.h"

namespace trainmark {

MovingAverage::MovingAverage(const torch::nn::Module& trained, const torch::nn::Module& average,
                             double decay)
    : decay_(decay) {
  const auto averages = average.named_parameters();
  for (const auto& parameter : trained.named_parameters()) {
    tensors_.push_back({parameter->detach(), averages[parameter.key()].detach()});
  }
}

void MovingAverage::Update(const torch::Tensor& updates, const torch::Tensor& apply) {
  const torch::Tensor n = updates.clamp_min(1).to(torch::kDouble);
  UpdateAverages(tensors_, (1 - (n / (9 + n)).clamp_max(decay_)).to(torch::kFloat), apply);
}

}  // namespace trainmark
