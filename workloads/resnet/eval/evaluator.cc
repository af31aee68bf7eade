#include "workloads/resnet/eval/evaluator.h"

#include <utility>
#include <vector>

#include "common/base/status_macros.h"

namespace trainmark::resnet {

TopKEvaluator::TopKEvaluator(Classifier classify, const WorkloadContext& context)
    : classify_(std::move(classify)),
      context_(context),
      accuracy_({1, 5}, context.device),
      overflows_(context.device) {}

void TopKEvaluator::Add(const Batch& batch) {
  if (batch.size() == 0) return;
  const torch::Tensor logits = classify_(batch);
  accuracy_.Add(logits, batch["labels"]);
  overflows_.Add(logits.isfinite().all());
  if (preview_pixels_.defined()) return;
  constexpr int64_t kShown = 8;
  preview_pixels_ = batch["pixels"].slice(0, 0, kShown).clone();
  preview_correct_ = (logits.argmax(1) == batch["labels"]).slice(0, 0, kShown);
}

absl::StatusOr<Metrics> TopKEvaluator::Finish() {
  TM_RETURN_IF_ERROR(overflows_.Report(/*fatal=*/!context_.purpose.produces_weights,
                                       context_.communicator, context_.journal));
  const std::vector<double> shares = accuracy_.Compute(context_.communicator);
  return Metrics{{"top1", shares[0]}, {"top5", shares[1]}};
}

Pictures TopKEvaluator::ExamplePictures() {
  const torch::Tensor colours = torch::tensor({{220, 0, 0}, {0, 180, 0}}, torch::kByte);
  const torch::Tensor stripes =
      colours.index_select(0, preview_correct_.cpu().to(torch::kLong))
          .view({-1, 1, 1, 3})
          .expand({-1, preview_pixels_.size(1) / 8 + 1, preview_pixels_.size(2), 3});
  return {{"samples", torch::cat(torch::cat({preview_pixels_.cpu(), stripes}, 1).unbind(), 1)}};
}

}  // namespace trainmark::resnet
