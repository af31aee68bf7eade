#include "workloads/dlrm/mlperf.h"

#include <string>

#include "absl/strings/str_cat.h"
#include "common/formats/json.h"

namespace trainmark::dlrm {
namespace {

constexpr int64_t kTerabyteValidationRows = 89'137'319;

void AddOriginal(const ModelConfig& model, const Schedule& schedule,
                 std::vector<MllogEvent>& events) {
  const ScheduleConfig& rates = schedule.config();
  // Another decay has no power, and so cannot pass for the closed division's.
  const Json power = rates.decay() == ScheduleConfig::polynomial ? Json(rates.power()) : Json();
  events.insert(events.end(),
                {{.key = "lr_decay_start_steps", .value = schedule.decay_start()},
                 {.key = "sgd_opt_base_learning_rate", .value = rates.peak_learning_rate()},
                 {.key = "sgd_opt_learning_rate_decay_poly_power", .value = power},
                 {.key = "sgd_opt_learning_rate_decay_steps", .value = schedule.decay_steps()}});
  const auto initialized = [&](const std::string& tensor) {
    events.push_back({.key = "weights_initialization", .metadata = {{"tensor", tensor}}});
  };
  initialized("embeddings");
  for (int i = 0; i <= model.bottom_widths_size(); ++i)
    initialized(absl::StrCat("bottom_mlp_dense", i + 1));
  for (int i = 0; i <= model.top_widths_size(); ++i)
    initialized(absl::StrCat("top_mlp_dense", i + 1));
}

void AddDcnv2(const OptimizerConfig& optimizer, const Schedule& schedule,
              std::vector<MllogEvent>& events) {
  const bool decays = schedule.config().decay() != ScheduleConfig::constant;
  events.insert(
      events.end(),
      {{.key = "opt_adagrad_epsilon", .value = optimizer.epsilon()},
       {.key = "opt_adagrad_learning_rate_decay", .value = 0},
       {.key = "opt_adagrad_initial_accumulator_value", .value = 0},
       {.key = "opt_weight_decay", .value = 0},
       {.key = "opt_learning_rate_decay_start_step", .value = decays ? schedule.decay_start() : 0},
       {.key = "opt_learning_rate_decay_steps", .value = decays ? schedule.decay_steps() : 0}});
}

}  // namespace

Benchmark ChooseBenchmark(const Config& config) {
  if (config.Get<DlrmConfig>().model().interaction() == ModelConfig::cross) {
    return {.preset = "dcnv2",
            .training_samples = kTerabyteTrainingRows,
            .validation_samples = kTerabyteValidationRows,
            .name = "dlrm_dcnv2",
            .rulesets = {"3.1.0", "4.0.0", "6.0.0"},
            .first_epoch_num = 0,
            .opens_data_on_clock = true};
  }
  return {.preset = "terabyte",
          .training_samples = kTerabyteTrainingRows,
          .validation_samples = kTerabyteValidationRows,
          .name = "dlrm",
          .rulesets = {"2.1.0"},
          .tunable = {"schedule.decay_start_step", "schedule.decay_steps"},
          .epoch_offset = 1,
          .opens_data_on_clock = true};
}

std::vector<MllogEvent> MllogHyperparameters(const DlrmConfig& config, const Schedule& schedule) {
  std::vector<MllogEvent> events = {
      {.key = "opt_name", .value = OptimizerConfig::Kind_Name(config.optimizer().kind())},
      {.key = "opt_base_learning_rate", .value = schedule.config().peak_learning_rate()},
      {.key = "opt_learning_rate_warmup_steps", .value = schedule.warmup_steps()}};
  if (config.model().interaction() == ModelConfig::dot) {
    AddOriginal(config.model(), schedule, events);
  } else {
    AddDcnv2(config.optimizer(), schedule, events);
  }
  return events;
}

}  // namespace trainmark::dlrm
