#include "common/train/loop/captured_step.h"

#include <algorithm>

namespace trainmark {

CapturedStep::CapturedStep(const Batch& example, absl::FunctionRef<Losses(const Batch&)> step,
                           const CapturedStep* sibling)
    : input_(example.Clone()),
      graph_(
          example.ids.device(), [&] { losses_ = step(input_); },
          sibling != nullptr ? &sibling->graph_ : nullptr) {}

bool CapturedStep::Fits(const Batch& batch) const {
  return batch.size() == input_.size() &&
         std::ranges::equal(batch.tensors, input_.tensors, [](const auto& a, const auto& b) {
           return a.first == b.first && a.second.dtype() == b.second.dtype() &&
                  a.second.sizes() == b.second.sizes();
         });
}

Losses CapturedStep::Replay(const Batch& batch) {
  input_.ids.copy_(batch.ids);
  for (const auto& [name, tensor] : input_.tensors) tensor.copy_(batch[name]);
  graph_.Replay();
  ++replays_;
  Losses copies = losses_;
  for (auto& [name, loss] : copies) loss.value = loss.value.clone();
  return copies;
}

}  // namespace trainmark
