#include "workloads/llama/weights/adapt.h"

#include <optional>
#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "common/base/status.h"
#include "common/base/status_macros.h"
#include "common/checkpoint/checkpoint.h"
#include "common/checkpoint/published_files.h"
#include "common/checkpoint/weights.h"
#include "common/formats/json.h"
#include "common/formats/run_files.h"
#include "common/train/run/run.pb.h"
#include "common/train/run/saved_config.h"
#include "workloads/llama/data/text/codec.h"
#include "workloads/llama/weights/base.h"
#include "workloads/llama/weights/published_config.h"

namespace trainmark::llama {
namespace {

// What some weights say about themselves.
struct Description {
  std::optional<ModelConfig> model = {};
  std::optional<LoraConfig> adapter = {};
  Path tokenizer = {};
  std::optional<int> end_token = {};
  std::string preset = {};
};

Path FolderOf(const Path& weights) { return IsFolder(weights) ? weights : weights.parent_path(); }

absl::StatusOr<LoraConfig> DescribePeftAdapter(const Path& weights) {
  TM_ASSIGN_OR_RETURN(const Json json,
                      ReadJsonBesideWeights(FolderOf(weights), "adapter_config.json"));
  absl::StatusOr<LoraConfig> lora = ParseAdapterConfig(json);
  TM_RETURN_IF_ERROR(At((FolderOf(weights) / "adapter_config.json").string(), lora.status()));
  Journal silent(nullptr);
  TM_ASSIGN_OR_RETURN(const StoredState stored, OpenWeights(weights, silent));
  if (stored.texts().contains(kBaseDigestText))
    lora->set_base_sha256(stored.texts().at(kBaseDigestText));
  return lora;
}

absl::StatusOr<std::optional<ModelConfig>> DescribePublishedModel(const Path& weights) {
  TM_ASSIGN_OR_RETURN(Json json, ReadJsonBesideWeights(weights, "config.json"));
  if (json.empty()) return std::nullopt;
  // MLPerf's Llama 2 brings code of its own, which only joins queries, keys and values.
  if (Journal silent(nullptr); json.contains("auto_map")) {
    TM_ASSIGN_OR_RETURN(const StoredState stored, OpenWeights(weights, silent));
    if (stored.contains("model.layers.0.self_attn.qkv_proj.weight")) json.erase("auto_map");
  }
  const absl::StatusOr<ModelConfig> model = ParseModelConfig(json);
  TM_RETURN_IF_ERROR(At((FolderOf(weights) / "config.json").string(), model.status()));
  return *model;
}

// Returns the tokenizer that a run has kept, or that lies beside published weights, or an empty
// path.
Path TokenizerOf(const Path& weights) {
  const bool is_checkpoint = IsFolder(weights) && IsCheckpoint(weights);
  const Path folder =
      is_checkpoint ? canonical(weights).parent_path().parent_path() : FolderOf(weights);
  const Path file =
      (Exists(folder / kConfigFile) ? folder / kTokenizerFolder : folder) / "tokenizer.json";
  return Exists(file) ? file : Path();
}

absl::StatusOr<Description> Describe(const WorkloadDefinition& workload, const Path& weights) {
  if (!Exists(weights)) {
    return BadInput("%s does not exist; a Hugging Face model must be downloaded first",
                    weights.string());
  }
  Description description;
  // A run folder may also hold what was exported from it.
  const bool is_run = Exists(weights / kConfigFile);
  const bool is_peft =
      !is_run && Exists(FolderOf(weights) / "adapter_config.json") &&
      (IsFolder(weights) || weights.filename().string().starts_with("adapter_model."));
  if (is_peft) {
    TM_ASSIGN_OR_RETURN(description.adapter, DescribePeftAdapter(weights));
  } else if (!is_run) {
    TM_ASSIGN_OR_RETURN(description.model, DescribePublishedModel(weights));
  }
  TM_ASSIGN_OR_RETURN(const std::optional<Config> trained,
                      is_peft ? std::nullopt : ConfigOfWeights(workload, weights));
  if (trained) {
    const auto config = trained->Get<LlamaConfig>();
    if (!description.model) description.model = config.model();
    if (config.lora().rank() > 0) description.adapter = config.lora();
    if (config.input().has_end_token()) description.end_token = config.input().end_token();
    description.preset = trained->Get<RunConfig>().run().preset();
  }
  if (description.model || description.adapter) description.tokenizer = TokenizerOf(weights);
  return description;
}

void Follow(const Description& weights, LlamaConfig& config) {
  if (weights.model) *config.mutable_model() = *weights.model;
  if (!weights.tokenizer.empty()) config.mutable_input()->set_tokenizer(weights.tokenizer.string());
  if (weights.end_token) config.mutable_input()->set_end_token(*weights.end_token);
}

// Follows lora.base, and records its digest unless an adapter has.
absl::Status FollowBase(const WorkloadDefinition& workload, const DataCache& cache,
                        LlamaConfig& config) {
  LoraConfig& lora = *config.mutable_lora();
  if (!Exists(lora.base())) return BaseIsMissing(lora);
  TM_ASSIGN_OR_RETURN(const Description base, Describe(workload, lora.base()));
  if (base.adapter) return BadInput("lora.base: %s is itself an adapter", lora.base());
  Follow(base, config);
  if (!lora.base_sha256().empty()) return absl::OkStatus();
  TM_ASSIGN_OR_RETURN(*lora.mutable_base_sha256(), DigestBase(lora.base(), cache));
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<std::string> PresetForWeights(const WorkloadDefinition& workload,
                                             const Path& weights) {
  TM_ASSIGN_OR_RETURN(const Description description, Describe(workload, weights));
  if (workload.presets.contains(description.preset)) return description.preset;
  return description.adapter ? "lora" : description.model ? "finetune" : "tiny";
}

absl::StatusOr<LlamaConfig> FollowWeights(const WorkloadDefinition& workload, LlamaConfig config,
                                          const Path& weights, const DataCache& cache) {
  TM_ASSIGN_OR_RETURN(const Description given,
                      weights.empty() ? Description() : Describe(workload, weights));
  LoraConfig& lora = *config.mutable_lora();
  if (given.adapter) {
    if (lora.rank() == 0) {
      return BadInput(
          "%s is an adapter; use --preset=lora, or first make a whole model with export --merged",
          weights.string());
    }
    const std::string base = lora.base().empty() ? given.adapter->base() : lora.base();
    lora = *given.adapter;
    lora.set_base(base);
  } else if (lora.rank() > 0 && !weights.empty()) {
    lora.set_base(WeightsOfBase(weights).string());
    lora.clear_base_sha256();
  }
  // Only a run of our own can have adapted a random model, which it then describes itself.
  const bool needs_base =
      !lora.base().empty() || !lora.base_sha256().empty() || (given.adapter && !given.model);
  if (lora.rank() > 0 && needs_base) TM_RETURN_IF_ERROR(FollowBase(workload, cache, config));
  // What an adapter says it was trained with counts for more than what its base says.
  Follow(given, config);
  return config;
}

std::vector<std::string> AssignmentsOf(const LlamaConfig& config) {
  std::vector<std::string> assignments;
  // JSON has the shortest digits that read back exactly. An empty value unsets a key.
  const auto set = [&](const char* key, const Json& value, bool is_set = true) {
    assignments.push_back(absl::StrCat(key, "=",
                                       !is_set             ? ""
                                       : value.is_string() ? value.get<std::string>()
                                                           : ToText(value)));
  };
  const ModelConfig& model = config.model();
  set("model.depth", model.depth());
  set("model.width", model.width());
  set("model.heads", model.heads());
  set("model.key_value_heads", model.key_value_heads(), model.has_key_value_heads());
  set("model.mlp_width", model.mlp_width());
  set("model.vocabulary", model.vocabulary(), model.has_vocabulary());
  set("model.tied_head", model.tied_head(), model.has_tied_head());
  set("model.norm_epsilon", model.norm_epsilon());
  set("model.max_positions", model.max_positions(), model.has_max_positions());
  set("model.rope.base", model.rope().base());
  set("model.rope.factor", model.rope().factor());
  set("model.rope.original_length", model.rope().original_length());
  set("model.rope.low_turns", model.rope().low_turns());
  set("model.rope.high_turns", model.rope().high_turns());
  set("input.tokenizer", config.input().tokenizer());
  set("input.end_token", config.input().end_token(), config.input().has_end_token());
  const LoraConfig& lora = config.lora();
  set("lora.rank", lora.rank());
  set("lora.alpha", lora.alpha());
  set("lora.layers", absl::StrJoin(lora.layers(), ","));
  set("lora.base", lora.base());
  set("lora.base_sha256", lora.base_sha256());
  return assignments;
}

}  // namespace trainmark::llama
