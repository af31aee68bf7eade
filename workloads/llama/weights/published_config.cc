#include "workloads/llama/weights/published_config.h"

#include <algorithm>
#include <cstdint>
#include <initializer_list>
#include <optional>
#include <string>
#include <utility>

#include "common/base/status.h"
#include "common/base/status_macros.h"
#include "workloads/llama/model/layers.h"
#include "workloads/llama/model/shape.h"

namespace trainmark::llama {
namespace {

// Reads the fields of an object, and remembers the first error. A null field counts as absent.
class Fields {
 public:
  Fields(const Json& object, absl::Status& status) : object_(object), status_(status) {}

  Json operator[](const char* key) const {
    return object_.is_object() ? object_.value(key, Json()) : Json();
  }

  double Number(const char* key, std::optional<double> otherwise = {}) const {
    const Json value = (*this)[key];
    if (value.is_number()) return value.get<double>();
    if (!value.is_null() || !otherwise)
      status_.Update(BadInput("its %s is %s, and must be a number", key, Shown(value)));
    return otherwise.value_or(1);
  }

  int Count(const char* key, std::optional<double> otherwise = {}) const {
    const double number = Number(key, otherwise);
    if (number >= 1 && number <= INT32_MAX && number == static_cast<int>(number)) return number;
    status_.Update(BadInput("its %s is %g, and must be a positive whole number", key, number));
    return 1;
  }

  // Refuses the field unless it is absent or has one of the values.
  void Allow(const char* key, std::initializer_list<Json> values = {}) const {
    const Json value = (*this)[key];
    if (value.is_null() || std::ranges::count(values, value) > 0) return;
    status_.Update(BadInput("its %s is %s, which is not implemented%s", key, Shown(value),
                            values.size() == 0 ? "" : "; only " + ToText(*values.begin()) + " is"));
  }

 private:
  static std::string Shown(const Json& value) {
    return value.is_null() ? "missing" : ToText(value).substr(0, 100);
  }

  const Json& object_;
  absl::Status& status_;
};

RopeConfig ParseRope(const Fields& model, absl::Status& status) {
  const char* section = model["rope_scaling"].is_null() ? "rope_parameters" : "rope_scaling";
  const Json values = model[section];
  if (!values.is_object()) model.Allow(section);
  const Fields fields(values, status);
  const char* type = fields["rope_type"].is_null() ? "type" : "rope_type";
  fields.Allow(type, {"llama3", "default"});
  fields.Allow("partial_rotary_factor", {1});
  RopeConfig rope;
  const Json parameters = model["rope_parameters"];
  const double base =
      Fields(parameters, status).Number("rope_theta", model.Number("rope_theta", rope.base()));
  rope.set_base(fields.Number("rope_theta", base));
  if (fields[type] != "llama3") return rope;
  rope.set_factor(fields.Number("factor"));
  rope.set_low_turns(fields.Number("low_freq_factor"));
  rope.set_high_turns(fields.Number("high_freq_factor"));
  rope.set_original_length(fields.Count("original_max_position_embeddings"));
  return rope;
}

}  // namespace

absl::StatusOr<ModelConfig> ParseModelConfig(const Json& config) {
  absl::Status status;
  const Fields fields(config, status);
  if (fields["model_type"].is_null())
    return BadInput("it has no model_type, so it is not a model's config.json");
  fields.Allow("model_type", {"llama"});
  fields.Allow("architectures",
               {Json::array({"LlamaForCausalLM"}), Json::array({"LLaMAForCausalLM"})});
  fields.Allow("hidden_act", {"silu", "swish"});
  for (const char* key : {"attention_bias", "mlp_bias", "rope_interleaved"})
    fields.Allow(key, {false});
  for (const char* key : {"quantization_config", "sliding_window", "auto_map"}) fields.Allow(key);
  fields.Allow("attention_dropout", {0});
  fields.Allow("partial_rotary_factor", {1});
  fields.Allow("tie_word_embeddings", {false, true});

  ModelConfig model;
  model.set_depth(fields.Count("num_hidden_layers"));
  model.set_width(fields.Count("hidden_size"));
  model.set_heads(fields.Count("num_attention_heads"));
  model.set_key_value_heads(fields.Count("num_key_value_heads", model.heads()));
  fields.Allow("head_dim", {model.width() / model.heads()});
  model.set_mlp_width(fields.Count("intermediate_size"));
  model.set_vocabulary(fields.Count("vocab_size"));
  model.set_tied_head(fields["tie_word_embeddings"] == true);
  // These two defaults are transformers'.
  model.set_norm_epsilon(fields.Number("rms_norm_eps", 1e-6));
  model.set_max_positions(fields.Count("max_position_embeddings", 2048));
  *model.mutable_rope() = ParseRope(fields, status);
  TM_RETURN_IF_ERROR(status);
  return model;
}

absl::StatusOr<LoraConfig> ParseAdapterConfig(const Json& config) {
  absl::Status status;
  const Fields fields(config, status);
  fields.Allow("peft_type", {"LORA"});
  fields.Allow("task_type", {"CAUSAL_LM"});
  fields.Allow("bias", {"none"});
  // The other ways to initialise an adapter also change its base.
  fields.Allow("init_lora_weights", {true, false, "gaussian", "eva", "orthogonal"});
  for (const char* key : {"use_dora", "use_rslora", "use_qalora", "lora_bias", "fan_in_fan_out"})
    fields.Allow(key, {false});
  for (const char* key : {"rank_pattern", "alpha_pattern"}) fields.Allow(key, {Json::object()});
  for (const char* key :
       {"modules_to_save", "layers_to_transform", "layer_replication", "exclude_modules",
        "target_parameters", "trainable_token_indices", "alora_invocation_tokens"}) {
    fields.Allow(key, {Json::array()});
  }

  LoraConfig lora;
  lora.set_rank(fields.Count("r"));
  lora.set_alpha(fields.Number("lora_alpha"));
  const Json targets = fields["target_modules"];
  if (!targets.is_array()) fields.Allow("target_modules", {"all-linear"});
  for (const Json& target : targets.is_array() ? targets : Json::array()) {
    const std::string name =
        LayerName(target.is_string() ? target.get<std::string>() : ToText(target));
    if (std::ranges::count(lora.layers(), name) == 0) lora.add_layers(name);
    TM_RETURN_IF_ERROR(Validate(lora, Shape(ModelConfig())));
  }
  if (const Json base = fields["base_model_name_or_path"]; base.is_string())
    lora.set_base(base.get<std::string>());
  TM_RETURN_IF_ERROR(status);
  return lora;
}

Json FormatModelConfig(const LlamaConfig& config) {
  const ModelConfig& model = config.model();
  const Shape shape(model);
  Json scaling;
  Json rope = {{"rope_type", "default"}};
  if (model.rope().factor() != 1) {
    rope = scaling = {{"rope_type", "llama3"},
                      {"factor", model.rope().factor()},
                      {"low_freq_factor", model.rope().low_turns()},
                      {"high_freq_factor", model.rope().high_turns()},
                      {"original_max_position_embeddings", model.rope().original_length()}};
  }
  rope["rope_theta"] = model.rope().base();
  return {{"architectures", Json::array({"LlamaForCausalLM"})},
          {"model_type", "llama"},
          {"vocab_size", shape.vocabulary},
          {"hidden_size", shape.width},
          {"intermediate_size", shape.mlp_width},
          {"num_hidden_layers", shape.depth},
          {"num_attention_heads", shape.heads},
          {"num_key_value_heads", shape.key_value_heads},
          {"hidden_act", "silu"},
          {"max_position_embeddings",
           model.has_max_positions() ? model.max_positions() : config.input().sequence_length()},
          {"rms_norm_eps", model.norm_epsilon()},
          {"tie_word_embeddings", model.tied_head()},
          {"rope_theta", model.rope().base()},
          {"rope_scaling", scaling},
          {"rope_parameters", rope}};
}

Json FormatAdapterConfig(const LlamaConfig& config) {
  const LoraConfig& lora = config.lora();
  Json targets = Json::array();
  for (const Layer& layer : LayersOfBlock(Shape(config.model()))) {
    const std::vector<LayerPart> adapted = layer.AdaptedParts(lora);
    const bool is_joined = !adapted.empty() && adapted[0].path == layer.path;
    for (const LayerPart& part : is_joined ? layer.parts : adapted)
      targets.push_back(LayerName(part.path));
  }
  return {{"peft_type", "LORA"},
          {"task_type", "CAUSAL_LM"},
          {"base_model_name_or_path", lora.base()},
          {"r", lora.rank()},
          {"lora_alpha", lora.alpha()},
          {"lora_dropout", lora.dropout()},
          {"target_modules", targets},
          {"bias", "none"}};
}

}  // namespace trainmark::llama
