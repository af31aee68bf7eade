// Low-rank adaptation (LoRA), from Hu et al. (2021): a frozen layer computes
// W x + (alpha / rank) * B A dropout(x), and only the small matrices A and B train.

#ifndef TRAINMARK_COMMON_NN_LORA_H_
#define TRAINMARK_COMMON_NN_LORA_H_

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "torch/nn/module.h"
#include "torch/types.h"

namespace trainmark {

// The adapters of one Linear.
//
//   layer.adapter = LowRankAdapter(model, {{"mlp.up_proj", 0, outputs}}, inputs, options, device);
//   FillUniform(model.named_parameters()["mlp.up_proj.lora_A.weight"], bound, seed, "up_proj");
//
// A layer that joins several matrices, such as queries, keys and values, may have an adapter for
// each. Those share one dropout mask, and one product with their A matrices.
class LowRankAdapter {
 public:
  // An adapter for some consecutive outputs of the layer.
  struct Part {
    std::string path;
    int64_t first_output;
    int64_t outputs;
  };

  struct Options {
    int64_t rank;
    double alpha;
    double dropout = 0;
    // Points to the DropoutKeys of the current pass, which the model replaces before each. There is
    // no dropout while the pointer is null or the tensor undefined.
    std::shared_ptr<const torch::Tensor> dropout_keys = {};
  };

  // For each part, registers the parameters "<path>.lora_A.weight", which is [rank, inputs] and not
  // initialised, and "<path>.lora_B.weight", which is [outputs, rank] and zero. These are PEFT's
  // names.
  LowRankAdapter(torch::nn::Module& root, std::vector<Part> parts, int64_t inputs, Options options,
                 torch::Device device);

  // Adds the adapters' terms to `output` in place, and returns it. Backward keeps only `input` and
  // `rank` values for each row and part, since it draws the dropout mask again.
  torch::Tensor operator()(const torch::Tensor& input, const torch::Tensor& output) const;

 private:
  std::vector<Part> parts_;
  Options options_;
  std::vector<torch::Tensor> down_;  // The A matrices.
  std::vector<torch::Tensor> up_;    // The B matrices.
};

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_NN_LORA_H_
