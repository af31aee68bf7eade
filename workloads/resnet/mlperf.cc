#include "workloads/resnet/mlperf.h"

#include <string>
#include <vector>

#include "workloads/resnet/config.pb.h"

namespace trainmark::resnet {
namespace {

// `norm_span` is the number of samples that batch norm sees at once.
std::vector<MllogEvent> Hyperparameters(const Config& config, const Schedule& schedule,
                                        int64_t norm_span) {
  const MomentumOptimizerConfig optimizer = config.Get<ResNetConfig>().optimizer();
  const bool lars = optimizer.kind() == MomentumOptimizerConfig::lars;
  const std::string prefix = lars ? "lars_opt_" : "sgd_opt_";
  const ScheduleConfig& rates = schedule.config();
  const double warmup_epochs = 1.0 * schedule.warmup_steps() / schedule.steps_per_epoch();
  // Any other decay logs a null power, so that it cannot pass for the closed division's schedule.
  const Json power = rates.decay() == ScheduleConfig::polynomial ? Json(rates.power()) : Json();
  std::vector<MllogEvent> events = {
      {.key = "opt_name", .value = lars ? "lars" : "sgd"},
      {.key = prefix + "base_learning_rate", .value = rates.peak_learning_rate()},
      {.key = prefix + "end_learning_rate", .value = schedule.end_rate()},
      {.key = prefix + "learning_rate_decay_poly_power", .value = power},
      {.key = prefix + "learning_rate_decay_steps", .value = schedule.decay_steps()},
      {.key = (lars ? prefix : "opt_") + "learning_rate_warmup_epochs", .value = warmup_epochs},
      {.key = prefix + "momentum", .value = optimizer.momentum()},
      {.key = prefix + "weight_decay", .value = optimizer.weight_decay()},
      {.key = "model_bn_span", .value = norm_span}};
  if (lars) events.push_back({.key = "lars_epsilon", .value = optimizer.epsilon()});
  return events;
}

std::vector<Limit> Limits() {
  const Json lars = {{"opt_name", "lars"}};
  const Json sgd = {{"opt_name", "sgd"}};
  return {{"lars_opt_end_learning_rate", Limit::kEquals, 0.0001, lars},
          {"lars_opt_weight_decay", Limit::kPowerOfTwoTimes, 0.0001, lars},
          {.key = "lars_opt_momentum", .value = 0.9, .when = lars, .below_batch = 32'000},
          {"lars_opt_learning_rate_decay_poly_power", Limit::kEquals, 2, lars},
          {"lars_epsilon", Limit::kEquals, 0, lars},
          {"sgd_opt_end_learning_rate", Limit::kEquals, 0.0001, sgd},
          {"sgd_opt_weight_decay", Limit::kPowerOfTwoTimes, 0.0001, sgd},
          {"sgd_opt_momentum", Limit::kEquals, 0.9, sgd},
          {"sgd_opt_base_learning_rate", Limit::kMultipleOf, 0.001, sgd}};
}

}  // namespace

Benchmark ImageNetBenchmark() {
  return {.name = "resnet",
          .preset = "imagenet",
          .training_samples = 1'281'167,
          .validation_samples = 50'000,
          .target = 0.759,
          .rulesets = {"3.1.0", "4.0.0"},
          .open_only_rulesets = {"2.1.0"},
          .limits = Limits(),
          // From the newest ruleset in mlperf_logging 4.1.68.
          .reference_points = {
              {1632, 35}, {3264, 35.15384615}, {32768, 56}, {49152, 68}, {67840, 85.84615385}}};
}

MlperfRecipe Mlperf() {
  return {.benchmarks = {ImageNetBenchmark()}, .hyperparameters = Hyperparameters};
}

}  // namespace trainmark::resnet
