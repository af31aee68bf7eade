#include "workloads/llama/model/shape.h"

#include "common/base/status.h"

namespace trainmark::llama {

Shape::Shape(const ModelConfig& config)
    : depth(config.depth()),
      width(config.width()),
      heads(config.heads()),
      key_value_heads(config.has_key_value_heads() ? config.key_value_heads() : heads),
      head_width(width / heads),
      mlp_width(config.mlp_width()),
      vocabulary(config.has_vocabulary() ? config.vocabulary() : 64) {}

double Shape::FlopsOfSample(double tokens, double labels, bool frozen) const {
  const double with_weights = tokens * depth * BlockParameters() + labels * vocabulary * width;
  const double in_attention = tokens * tokens * depth * width;
  // For each product in forward, backward has one for each operand that needs a gradient.
  return 2 * ((frozen ? 2 : 3) * with_weights + 3 * in_attention);
}

absl::Status Validate(const ModelConfig& config) {
  const Shape shape(config);
  if (shape.width % (2 * shape.heads) != 0) {
    return BadInput("model.width %d does not give each of %d model.heads an even width",
                    shape.width, shape.heads);
  }
  if (shape.heads % shape.key_value_heads != 0) {
    return BadInput("model.key_value_heads %d does not divide model.heads %d",
                    shape.key_value_heads, shape.heads);
  }
  if (config.rope().low_turns() >= config.rope().high_turns()) {
    return BadInput("model.rope.low_turns must be below model.rope.high_turns");
  }
  return absl::OkStatus();
}

}  // namespace trainmark::llama
