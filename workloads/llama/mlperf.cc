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
  const Json clip = run.has_max_gradient_norm() ? Json(run.max_gradient_norm()) : Json();
  if (config.lora().rank() > 0) {
    return {{.key = "opt_base_learning_rate", .value = schedule.config().peak_learning_rate()},
            {.key = "opt_learning_rate_training_steps", .value = schedule.total_steps()},
            {.key = "opt_learning_rate_warmup_steps", .value = schedule.warmup_steps()},
            {.key = "opt_adamw_weight_decay", .value = adam.weight_decay()},
            {.key = "opt_gradient_clip_norm", .value = clip},
            {.key = "lora_alpha", .value = config.lora().alpha()},
            {.key = "lora_rank", .value = config.lora().rank()}};
  }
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
          {.key = "opt_gradient_clip_norm", .value = clip}};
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

Benchmark Llama2With70BillionAndLora() {
  return {.name = "llama2_70b_lora",
          .preset = "llama2_70b_lora",
          .training_samples = 3901,
          .validation_samples = 173,
          .target = 0.925,
          .target_is_upper_bound = true,
          .rulesets = {"6.1.0"},
          .runs = 10,
          .tunable = {"schedule.steps", "evaluation.skipped", "lora.base_sha256"},
          .limits = {{"lora_rank", Limit::kEquals, 16}},
          // From mlperf_logging 4.1.68.
          .reference_points = {{8, 3178.6666667}, {16, 4032}, {128, 11264}},
          .counts_samples = true,
          .starts_from_weights = true};
}

}  // namespace

MlperfRecipe Mlperf() {
  return {
      .benchmarks = {Llama31With8Billion(), Llama2With70BillionAndLora()},
      .choose =
          [](const Config& config) { return config.Get<LlamaConfig>().lora().rank() > 0 ? 1 : 0; },
      .hyperparameters = Hyperparameters};
}

std::vector<std::string> DeviationsFromLoraRules(const Config& config) {
  const auto run = config.Get<RunConfig>();
  std::vector<std::string> deviations;
  if (const int64_t skipped = SkippedEvaluations(run.global_batch_size());
      run.evaluation().skipped() != skipped) {
    deviations.push_back(
        absl::StrCat("the rules set evaluation.skipped=", skipped, " at this batch size"));
  }
  if (run.run().weights() != config.Get<LlamaConfig>().lora().base()) {
    deviations.emplace_back("--weights is not the frozen base");
  }
  return deviations;
}

}  // namespace trainmark::llama
