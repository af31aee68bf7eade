#include "workloads/video/optimizer.h"

#include <utility>

namespace trainmark::video {

AveragingAdamW::AveragingAdamW(OptimizerConfig config, const torch::nn::Module& trained,
                               const torch::nn::Module& average,
                               const std::map<std::string, torch::Tensor>& rounded)
    : config_(std::move(config)),
      names_(trained.named_parameters().keys()),
      parameters_(trained.parameters()),
      updates_(parameters_.front().new_zeros({}, torch::kLong)) {
  const std::vector<torch::Tensor> averages = average.parameters();
  tensors_.reserve(averages.size());
  for (size_t i = 0; i < averages.size(); ++i) {
    const torch::Tensor start = averages[i].detach();
    parameters_[i].detach().copy_(start);
    tensors_.push_back({parameters_[i], torch::zeros_like(start), torch::zeros_like(start), start});
    if (rounded.contains(names_[i])) tensors_[i].rounded = rounded.at(names_[i]);
  }
  OnStateRestored();
}

void AveragingAdamW::OnStateRestored() {
  for (const AdamTensors& one : tensors_) {
    if (one.rounded.defined()) one.rounded.copy_(one.weight.detach());
  }
}

void AveragingAdamW::AddState(State& state) const {
  state.Add("updates", updates_);
  for (size_t i = 0; i < names_.size(); ++i) {
    state.Add(names_[i] + "/trained", tensors_[i].weight);
    state.Add(names_[i] + "/first", tensors_[i].first);
    state.Add(names_[i] + "/second", tensors_[i].second);
  }
}

}  // namespace trainmark::video
