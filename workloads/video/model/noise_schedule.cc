#include "workloads/video/model/noise_schedule.h"

#include <vector>

namespace trainmark::video {

NoiseSchedule::NoiseSchedule(int count, torch::Device device, int lowest) {
  const torch::Tensor timesteps = count == 1 ? torch::full(1, kTimesteps - 1, torch::kDouble)
                                             : lowest + (torch::arange(count, torch::kDouble) *
                                                         (kTimesteps - 1 - lowest) / (count - 1))
                                                            .round();
  // The fraction of a noisy frame's variance that is signal.
  const torch::Tensor alpha_bar = (1 - torch::linspace(1e-4, 0.02, kTimesteps, torch::kDouble))
                                      .cumprod(0)
                                      .index_select(0, timesteps.to(torch::kLong));
  const torch::Tensor previous_alpha_bar =
      torch::cat({alpha_bar.new_ones(1), alpha_bar.slice(0, 0, -1)});
  const torch::Tensor beta = 1 - alpha_bar / previous_alpha_bar;
  const torch::Tensor variance = beta * (1 - previous_alpha_bar) / (1 - alpha_bar);
  variance[0] = count == 1 ? beta[0] : variance[1];
  table_ = torch::stack({timesteps, alpha_bar.sqrt(), (1 - alpha_bar).sqrt(),
                         previous_alpha_bar.sqrt(), (1 - previous_alpha_bar).sqrt(),
                         beta * previous_alpha_bar.sqrt() / (1 - alpha_bar),
                         (1 - previous_alpha_bar) * (1 - beta).sqrt() / (1 - alpha_bar),
                         variance.log(), beta.log()})
               .to(device, torch::kFloat);
}

NoiseLevels NoiseSchedule::At(const torch::Tensor& indices) const {
  const std::vector<torch::Tensor> rows =
      table_.index_select(1, indices).view({table_.size(0), -1, 1, 1, 1}).unbind();
  return {rows[0].flatten(), rows[1], rows[2], rows[3], rows[4],
          rows[5],           rows[6], rows[7], rows[8]};
}

}  // namespace trainmark::video
