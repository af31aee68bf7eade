// Evaluates a ResNet by its top-1 and top-5 accuracy.

#ifndef TRAINMARK_WORKLOADS_RESNET_EVAL_EVALUATOR_H_
#define TRAINMARK_WORKLOADS_RESNET_EVAL_EVALUATOR_H_

#include <functional>

#include "absl/status/statusor.h"
#include "common/metrics/overflow_count.h"
#include "common/metrics/top_k.h"
#include "common/train/context.h"
#include "common/train/evaluator.h"

namespace trainmark::resnet {

// Maps a batch on the device to its logits, [N, classes] in fp32.
using Classifier = std::function<torch::Tensor(const Batch&)>;

// Computes the metrics `top1` and `top5`, and draws a picture of the first few images.
class TopKEvaluator final : public Evaluator {
 public:
  // `context` must outlive the evaluator.
  TopKEvaluator(Classifier classify, const WorkloadContext& context);

  void Add(const Batch& batch) override;
  absl::StatusOr<Metrics> Finish() override;
  // Shows the images in a row, each above a stripe that is green if the image was classified
  // correctly and red otherwise.
  Pictures ExamplePictures() override;

 private:
  const Classifier classify_;
  const WorkloadContext& context_;
  TopKAccuracy accuracy_;
  OverflowCount overflows_;
  torch::Tensor preview_pixels_;
  torch::Tensor preview_correct_;
};

}  // namespace trainmark::resnet

#endif  // TRAINMARK_WORKLOADS_RESNET_EVAL_EVALUATOR_H_
