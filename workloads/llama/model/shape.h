// The sizes of a Llama decoder, and what follows from them without building it.

#ifndef TRAINMARK_WORKLOADS_LLAMA_MODEL_SHAPE_H_
#define TRAINMARK_WORKLOADS_LLAMA_MODEL_SHAPE_H_

#include <cstdint>

#include "absl/status/status.h"
#include "workloads/llama/config.pb.h"

namespace trainmark::llama {

struct Shape {
  explicit Shape(const ModelConfig& config);

  int64_t key_width() const { return key_value_heads * head_width; }
  // The outputs of the one product that gives queries, keys and values.
  int64_t qkv_width() const { return width + 2 * key_width(); }

  // The parameters in one block's matrices.
  int64_t BlockParameters() const { return width * (qkv_width() + width + 3 * mlp_width); }

  // The operations of the products in forward and backward, for a sequence of `tokens` of which
  // `labels` have a loss. Attention counts half, since it is causal. `frozen` weights get no
  // gradients, and adapters are not counted.
  double FlopsOfSample(double tokens, double labels, bool frozen) const;

  int64_t depth;
  int64_t width;
  int64_t heads;
  int64_t key_value_heads;
  int64_t head_width;
  int64_t mlp_width;
  int64_t vocabulary;  // 64 if neither the configuration nor any data has set it.
};

absl::Status Validate(const ModelConfig& config);

}  // namespace trainmark::llama

#endif  // TRAINMARK_WORKLOADS_LLAMA_MODEL_SHAPE_H_
