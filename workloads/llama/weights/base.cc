#include "workloads/llama/weights/base.h"

#include <future>
#include <string_view>
#include <vector>

#include "absl/strings/strip.h"
#include "common/base/status.h"
#include "common/base/status_macros.h"
#include "common/checkpoint/checkpoint.h"
#include "common/checkpoint/collection.h"
#include "common/checkpoint/published_files.h"
#include "common/checkpoint/weights.h"
#include "common/data/source_digest.h"
#include "workloads/llama/model/layers.h"
#include "workloads/llama/model/shape.h"

namespace trainmark::llama {

void AdjustPublishedTensors(const ModelConfig& config, StoredState& stored) {
  for (int block = 0; block < config.depth(); ++block) {
    stored.Remove(BlockPrefix(block) + "self_attn.rotary_emb.inv_freq");
    for (const Layer& layer : LayersOfBlock(Shape(config))) {
      std::vector<StoredState::Part> parts;
      parts.reserve(layer.parts.size());
      for (const LayerPart& part : layer.parts)
        parts.push_back({BlockPrefix(block) + part.path + ".weight", part.outputs});
      stored.Split(BlockPrefix(block) + layer.path + ".weight", parts);
    }
  }
  const std::string head = "lm_head.weight";
  const std::string embedding = "model.embed_tokens.weight";
  if (!config.tied_head() || !stored.contains(head)) return;
  if (!stored.contains(embedding)) {
    stored.Rename(
        [&](std::string_view name) { return name == head ? embedding : std::string(name); });
  } else if (stored.ReadAsFloat(head).equal(stored.ReadAsFloat(embedding))) {
    stored.Remove(head);
  }
}

LoadRules RulesForWeights(const ModelConfig& config) {
  return {.adjust = [config](StoredState& stored) { AdjustPublishedTensors(config, stored); }};
}

LoadRules RulesForAdapters() {
  return {.rename = [](std::string_view name) {
    return std::string(absl::StripPrefix(name, kPeftPrefix));
  }};
}

Path WeightsOfBase(const Path& base) {
  const Path latest = base / kCheckpointsFolder / kLatestLink;
  return !base.empty() && Exists(latest) ? canonical(latest) : base;
}

absl::StatusOr<std::string> DigestBase(const Path& base, const DataCache& cache) {
  const Path weights = WeightsOfBase(base);
  // A manifest has the digests of its checkpoint's files.
  TM_ASSIGN_OR_RETURN(const std::vector<Path> files, IsFolder(weights) && IsCheckpoint(weights)
                                                         ? std::vector{weights / kManifestName}
                                                         : FindWeightFiles(weights));
  if (files.empty()) return BadInput("%s holds no weights", base.string());
  // This may run before the ranks are forked, and OpenMP's threads must not outlive it then. They
  // end with the thread that started them.
  return std::async(std::launch::async, [&] { return DigestSources(files, cache); }).get();
}

absl::Status BaseIsMissing(const LoraConfig& lora) {
  return BadInput("the adapter's base%s is not here; name its folder with lora.base=PATH",
                  lora.base().empty() ? "" : ", " + lora.base() + ",");
}

absl::Status CheckBase(const LoraConfig& lora, const DataCache& cache) {
  if (!Exists(lora.base())) return BaseIsMissing(lora);
  TM_ASSIGN_OR_RETURN(const std::string digest, DigestBase(lora.base(), cache));
  if (digest == lora.base_sha256()) return absl::OkStatus();
  return BadInput(
      "%s is not the base that the adapter was trained on: its digest is %.12s, and not %.12s; "
      "name that base with lora.base=PATH",
      lora.base(), digest, lora.base_sha256());
}

}  // namespace trainmark::llama
