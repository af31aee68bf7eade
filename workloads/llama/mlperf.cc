#include "workloads/llama/mlperf.h"

#include <cstdint>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "common/logging/mllog.h"
#include "common/lr/schedule.h"
#include "common/train/run/run.pb.h"
#include "workloads/llama/config.pb.h"

namespace trainmark::llama {
namespace {

// The checker needs the warm-up's steps before the decay's.
std::vector<MllogEvent> Hyperparameters(const Config& whole, const Schedule& schedule,
                                        int64_t /*samples_per_pass*/) {
  const auto config = whole.Get<LlamaConfig>();
  const auto run = whole.Get<RunConfig>();
  const OptimizerConfig& adam = config.optimizer();
  const std::string decay =
      absl::StrCat(ScheduleConfig::Decay_Name(schedule.config().decay()), " with linear warmup");
  return {{.key = "max_sequence_length", .value = config.input().sequence_length()},
          {.key = "max_steps", .value = schedule.total_steps()},
          {.key = "opt_name", .value = "adamw"},
          {.key = "opt_base_learning_rate", .value = schedule.config().peak_learning_rate()},
          {.key = "opt_end_learning_rate", .value = schedule.end_rate()},
          {.key = "opt_learning_rate_warmup_steps", .value = schedule.warmup_steps()},
          {.key = "opt_learning_rate_decay_steps", .value = schedule.decay_steps()},
          {.key = "opt_learning_rate_decay_schedule", .value = decay},
          {.key = "opt_adamw_beta_1", .value = adam.beta1()},
          {.key = "opt_adamw_beta_2", .value = adam.beta2()},
          {.key = "opt_adamw_epsilon", .value = adam.epsilon()},
          {.key = "opt_adamw_weight_decay", .value = adam.weight_decay()},
          {.key = "opt_gradient_clip_norm",
           .value = run.has_max_gradient_norm() ? Json(run.max_gradient_norm()) : Json()}};
}

Benchmark Llama31With8Billion() {
  return {
      .name = "llama31_8b",
      .preset = "llama31_8b",
      .validation_samples = 1024,
      .target = 3.3,
      .target_is_upper_bound = true,
      .rulesets = {"6.1.0"},
      .runs = 10,
      .limits = {{"max_sequence_length", Limit::kEquals, 8192},
                 {"max_steps", Limit::kEquals, 1'200'000},
                 {"opt_learning_rate_decay_schedule", Limit::kEquals, "cosine with linear warmup"},
                 {"opt_adamw_beta_1", Limit::kEquals, 0.9},
                 {"opt_adamw_beta_2", Limit::kEquals, 0.95},
                 {"opt_adamw_epsilon", Limit::kEquals, 1e-5},
                 {"opt_adamw_weight_decay", Limit::kEquals, 0.1},
                 {"opt_gradient_clip_norm", Limit::kEquals, 1.0}},
      // From mlperf_logging 4.1.68. Each is the mean of 18 runs.
      .reference_points = {{16, 161109.3333333},
                           {32, 178858.6666667},
                           {64, 226645.3333333},
                           {96, 278640},
                           {128, 344746.6666667}},
      .counts_samples = true};
}

}  // namespace

MlperfRecipe Mlperf() {
  return {.benchmarks = {Llama31With8Billion()}, .hyperparameters = Hyperparameters};
}

}  // namespace trainmark::llama
