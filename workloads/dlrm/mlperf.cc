#include "workloads/dlrm/mlperf.h"

#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "common/formats/benchmark.h"
#include "common/formats/json.h"
#include "workloads/dlrm/config.pb.h"

namespace trainmark::dlrm {
namespace {

constexpr int64_t kTerabyteValidationRows = 89'137'319;

void AddOriginal(const ModelConfig& model, const Schedule& schedule,
                 std::vector<MllogEvent>& events) {
  const ScheduleConfig& rates = schedule.config();
  // Any other decay logs a null power, so that it fails the closed division's check.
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

std::vector<MllogEvent> Hyperparameters(const Config& whole, const Schedule& schedule,
                                        int64_t /*samples_per_pass*/) {
  const auto config = whole.Get<DlrmConfig>();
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

Benchmark Original() {
  return {.name = "dlrm",
          .preset = "terabyte",
          .training_samples = kTerabyteTrainingRows,
          .validation_samples = kTerabyteValidationRows,
          .target = 0.8025,
          .rulesets = {"2.1.0"},
          .tunable = {"schedule.decay_start_step", "schedule.decay_steps"},
          .limits = {{"sgd_opt_learning_rate_decay_poly_power", Limit::kEquals, 2}},
          // From the newest ruleset in mlperf_logging 4.1.68.
          .reference_points = {{32768, 1.75625}, {71680, 2}},
          .epoch_offset = 1,
          .opens_data_on_clock = true};
}

Benchmark Dcnv2() {
  std::vector<Limit> limits = {{"opt_name", Limit::kEquals, "adagrad"},
                               {"opt_adagrad_epsilon", Limit::kEquals, 1e-8}};
  for (const char* key : {"opt_adagrad_learning_rate_decay", "opt_weight_decay",
                          "opt_adagrad_initial_accumulator_value", "opt_learning_rate_warmup_steps",
                          "opt_learning_rate_decay_start_step", "opt_learning_rate_decay_steps"}) {
    limits.push_back({key, Limit::kEquals, 0});
  }
  return {
      .name = "dlrm_dcnv2",
      .preset = "dcnv2",
      .training_samples = kTerabyteTrainingRows,
      .validation_samples = kTerabyteValidationRows,
      .target = 0.80275,
      .rulesets = {"3.1.0", "4.0.0", "6.0.0"},
      .runs = 10,
      .limits = limits,
      // From the newest ruleset in mlperf_logging 4.1.68.
      .reference_points = {{32768, 0.7071428571}, {55296, 0.7614583333}, {160000, 0.9583333333}},
      .first_epoch_num = 0,
      .opens_data_on_clock = true,
      .allows_perfect_accuracy = true};
}

}  // namespace

MlperfRecipe Mlperf() {
  const auto choose = [](const Config& config) {
    return config.Get<DlrmConfig>().model().interaction() == ModelConfig::dot ? 0 : 1;
  };
  return {
      .benchmarks = {Original(), Dcnv2()}, .choose = choose, .hyperparameters = Hyperparameters};
}

}  // namespace trainmark::dlrm
