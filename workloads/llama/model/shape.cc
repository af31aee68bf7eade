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

double Shape::FlopsPerToken(int64_t length) const {
  const double multiply_adds = depth * (BlockParameters() + length * width) + vocabulary * width;
  // Backward has two products for each one in forward.
  return 3 * 2 * multiply_adds;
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
