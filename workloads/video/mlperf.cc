#include "workloads/video/mlperf.h"

#include <vector>

#include "common/logging/mllog.h"
#include "common/lr/schedule.h"
#include "workloads/video/config.pb.h"

namespace trainmark::video {
namespace {

std::vector<MllogEvent> Hyperparameters(const Config& whole, const Schedule& schedule,
                                        int64_t /*samples_per_pass*/) {
  const auto config = whole.Get<VideoConfig>();
  const OptimizerConfig& adam = config.optimizer();
  const auto run = whole.Get<RunConfig>();
  return {{.key = "opt_name", .value = "adamw"},
          {.key = "opt_base_learning_rate", .value = schedule.config().peak_learning_rate()},
          {.key = "opt_learning_rate_warmup_steps", .value = schedule.warmup_steps()},
          {.key = "opt_adamw_beta_1", .value = adam.beta1()},
          {.key = "opt_adamw_beta_2", .value = adam.beta2()},
          {.key = "opt_adamw_epsilon", .value = adam.epsilon()},
          {.key = "opt_adamw_weight_decay", .value = adam.weight_decay()},
          {.key = "opt_gradient_clip_norm", .value = run.max_gradient_norm()},
          {.key = "ema_decay", .value = adam.average_decay()},
          {.key = "goals_per_sample", .value = config.input().goals()}};
}

}  // namespace

MlperfRecipe Mlperf() { return {.hyperparameters = Hyperparameters}; }

}  // namespace trainmark::video
