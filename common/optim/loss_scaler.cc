#include "common/optim/loss_scaler.h"

#include <utility>

namespace trainmark {

LossScaler::LossScaler(torch::Tensor scale, int64_t steps_to_grow)
    : scale_(std::move(scale)),
      good_steps_(torch::zeros_like(scale_, torch::kLong)),
      steps_to_grow_(steps_to_grow) {
  scale_.fill_(65536);
}

void LossScaler::Update(const torch::Tensor& finite) {
  good_steps_.add_(1).mul_(finite);
  const torch::Tensor grow = good_steps_ >= steps_to_grow_;
  good_steps_.mul_(~grow);
  scale_.mul_(torch::where(finite, grow + 1.0, 0.5)).clamp_(1, 0x1p100);
}

void LossScaler::AddState(State& state) const {
  state.Add("scale", scale_);
  state.Add("good_steps", good_steps_);
}

}  // namespace trainmark
