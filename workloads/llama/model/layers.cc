#include "workloads/llama/model/layers.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "common/base/spelling.h"
#include "common/base/status.h"

namespace trainmark::llama {
namespace {

bool Names(const LoraConfig& lora, const std::string& path) {
  return std::ranges::count(lora.layers(), LayerName(path)) > 0;
}

}  // namespace

std::vector<LayerPart> Layer::AdaptedParts(const LoraConfig& lora) const {
  if (lora.rank() == 0) return {};
  if (Names(lora, path)) return {{path, 0, outputs()}};
  std::vector<LayerPart> adapted = parts;
  std::erase_if(adapted, [&](const LayerPart& part) {
    return !lora.layers().empty() && !Names(lora, part.path);
  });
  return adapted;
}

std::vector<Layer> LayersOfBlock(const Shape& shape) {
  const int64_t width = shape.width;
  const int64_t keys = shape.key_width();
  const int64_t mlp = shape.mlp_width;
  return {{"self_attn.qkv_proj",
           width,
           {{"self_attn.q_proj", 0, width},
            {"self_attn.k_proj", width, keys},
            {"self_attn.v_proj", width + keys, keys}}},
          {"self_attn.o_proj", width, {{"self_attn.o_proj", 0, width}}},
          {"mlp.gate_up_proj", width, {{"mlp.gate_proj", 0, mlp}, {"mlp.up_proj", mlp, mlp}}},
          {"mlp.down_proj", mlp, {{"mlp.down_proj", 0, width}}}};
}

std::string BlockPrefix(int64_t block) { return absl::StrCat("model.layers.", block, "."); }

absl::Status Validate(const LoraConfig& lora, const Shape& shape) {
  std::vector<std::string> known;
  for (const Layer& layer : LayersOfBlock(shape)) {
    known.push_back(LayerName(layer.path));
    for (const LayerPart& part : layer.parts) {
      if (part.path == layer.path) continue;
      known.push_back(LayerName(part.path));
      if (!Names(lora, layer.path) || !Names(lora, part.path)) continue;
      return BadInput("lora.layers: %s is part of %s; name only one of them", LayerName(part.path),
                      LayerName(layer.path));
    }
  }
  for (const std::string& name : lora.layers()) {
    if (std::ranges::count(known, name) > 0) continue;
    return BadInput("lora.layers: '%s' cannot have an adapter; %s", name, Suggest(name, known));
  }
  return absl::OkStatus();
}

}  // namespace trainmark::llama
