// The linear layers of a block, their names in Hugging Face's files, and which of them get
// adapters.

#ifndef TRAINMARK_WORKLOADS_LLAMA_MODEL_LAYERS_H_
#define TRAINMARK_WORKLOADS_LLAMA_MODEL_LAYERS_H_

#include <cstdint>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "workloads/llama/config.pb.h"
#include "workloads/llama/model/shape.h"

namespace trainmark::llama {

// Consecutive outputs of a layer.
struct LayerPart {
  std::string path;  // Within a block, such as "self_attn.q_proj".
  int64_t first_output;
  int64_t outputs;
};

struct Layer {
  int64_t outputs() const { return parts.back().first_output + parts.back().outputs; }

  // Returns the parts that `lora` gives adapters. Naming a joined layer gives it a single one.
  std::vector<LayerPart> AdaptedParts(const LoraConfig& lora) const;

  std::string path;  // Within a block, such as "self_attn.qkv_proj".
  int64_t inputs;
  std::vector<LayerPart> parts;  // Each is a layer of its own in transformers.
};

// Returns a block's four layers, in the order in which they run.
std::vector<Layer> LayersOfBlock(const Shape& shape);

// Returns text such as "model.layers.7.".
std::string BlockPrefix(int64_t block);

// Returns what lora.layers and PEFT call the layer at `path`, such as "q_proj".
inline std::string LayerName(const std::string& path) { return path.substr(path.rfind('.') + 1); }

// Checks the names in lora.layers.
absl::Status Validate(const LoraConfig& lora, const Shape& shape);

}  // namespace trainmark::llama

#endif  // TRAINMARK_WORKLOADS_LLAMA_MODEL_LAYERS_H_
