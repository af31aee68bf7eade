#include "workloads/resnet/hyperparameters.h"

#include <string>

#include "common/formats/json.h"

namespace trainmark::resnet {

std::vector<MllogEvent> MllogHyperparameters(const MomentumOptimizerConfig& optimizer,
                                             const Schedule& schedule, int64_t norm_span) {
  const bool lars = optimizer.kind() == MomentumOptimizerConfig::lars;
  const std::string prefix = lars ? "lars_opt_" : "sgd_opt_";
  const ScheduleConfig& rates = schedule.config();
  const double warmup_epochs = 1.0 * schedule.warmup_steps() / schedule.steps_per_epoch();
  // Another decay has no power, and so cannot pass for the closed division's.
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

}  // namespace trainmark::resnet
