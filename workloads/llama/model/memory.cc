#include "workloads/llama/model/memory.h"

#include <algorithm>
#include <cstdint>
#include <vector>

#include "common/kernels/cross_entropy/cross_entropy.h"
#include "workloads/llama/model/layers.h"
#include "workloads/llama/model/shape.h"

namespace trainmark::llama {
namespace {

double ActivationBytes(const LlamaConfig& config, const PassShape& pass, bool fused) {
  constexpr double kFloat = sizeof(float);
  const Shape shape(config.model());
  const double value = pass.value_bytes;
  const int64_t tokens = pass.samples * config.input().sequence_length();

  // For each token, a block keeps the inputs of its two norms, attention's inputs and output, and
  // SwiGLU's input.
  // In FP8, the layers that train also keep their inputs.
  const bool trains_all = config.lora().rank() == 0;
  const double kept = (pass.in_fp8 && trains_all ? 3 * shape.width + shape.mlp_width : 0) +
                      2 * kFloat * shape.width +
                      value * (shape.qkv_width() + shape.width + 2 * shape.mlp_width) +
                      (fused ? 0 : 2 * kFloat * shape.width + value * shape.mlp_width);
  const double block_input = (kFloat + value) * shape.width;
  const double all_kept = !pass.has_backward           ? 0
                          : config.model().recompute() ? shape.depth * block_input + kept
                                                       : shape.depth * kept;
  // On top of that comes the work on one block, or on one chunk of the head.
  const double in_block = tokens * (2 * block_input + 4 * value * shape.mlp_width);
  const bool head_trains = pass.has_backward && trains_all;
  const double logits =
      std::min(tokens, TokensInHeadChunk(pass.on_gpu, head_trains)) * shape.vocabulary;
  const double rounded_gradient = head_trains && value < kFloat && !(fused && pass.on_gpu)
                                      ? value * shape.vocabulary * shape.width
                                      : 0;
  const double in_head =
      tokens * 2 * block_input + logits * (value + (fused ? 0 : kFloat)) + rounded_gradient;
  return tokens * all_kept + std::max(in_block, in_head);
}

}  // namespace

ModelSize SizeOf(const LlamaConfig& config, const PassShape& pass, bool fused) {
  const Shape shape(config.model());
  const int64_t table = shape.vocabulary * shape.width;
  ModelSize size = {.blocks = std::vector(shape.depth, shape.BlockParameters()),
                    .replicated = (2 * shape.depth + 1) * shape.width,
                    .activation_bytes = ActivationBytes(config, pass, fused),
                    .matrices_are_frozen = config.lora().rank() > 0};
  for (const Layer& layer : LayersOfBlock(shape)) {
    for (const LayerPart& part : layer.AdaptedParts(config.lora())) {
      size.replicated += shape.depth * config.lora().rank() * (layer.inputs + part.outputs);
    }
  }
  if (config.model().tied_head()) {
    size.every_block = table;
  } else {
    size.blocks.insert(size.blocks.begin(), table);
    size.blocks.push_back(table);
  }
  return size;
}

}  // namespace trainmark::llama
