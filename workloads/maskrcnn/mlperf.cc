#include "workloads/maskrcnn/mlperf.h"

#include <algorithm>
#include <cmath>
#include <string>

namespace trainmark::maskrcnn {

namespace {

std::vector<std::string> BrokenRules(const Config& config) {
  const auto run = config.Get<RunConfig>();
  const auto& drops = run.schedule().drop_steps();
  if (drops.size() == 2) {
    const double tenth = 1.6 / run.global_batch_size();
    const double stretch = std::round(drops[0] / (60'000 * tenth)) * tenth;
    if (std::abs(drops[0] - 60'000 * stretch) < 1 && std::abs(drops[1] - 80'000 * stretch) < 1)
      return {};
  }
  return {"schedule.drop_steps must be (60000, 80000) x (1 + K / 10) x 16 / batch, for a whole K"};
}

}  // namespace

Benchmark CocoBenchmark() {
  return {.preset = "coco",
          .training_samples = 117'266,  // Those of train2017 that have a usable object.
          .validation_samples = 5'000,
          .rulesets = {"3.1.0"},
          .tunable = {"schedule.drop_steps", "schedule.warmup_factor"},
          .opens_data_on_clock = true,
          .broken_rules = BrokenRules};
}

std::vector<MllogEvent> MllogHyperparameters(const MaskRcnnConfig& config, const Schedule& schedule,
                                             int64_t images) {
  const ScheduleConfig& rates = schedule.config();
  const RpnConfig& rpn = config.model().rpn();
  // MLPerf's factor is what the rate gains in each step of the warm-up.
  const double gain = (rates.peak_learning_rate() - schedule.RateAt(0)) /
                      std::max<int64_t>(schedule.warmup_steps(), 1);
  return {{.key = "opt_name", .value = "sgd_with_momentum"},
          {.key = "opt_base_learning_rate", .value = rates.peak_learning_rate()},
          {.key = "opt_learning_rate_warmup_steps", .value = schedule.warmup_steps()},
          {.key = "opt_learning_rate_warmup_factor", .value = gain > 0 ? gain : 1},
          {.key = "opt_learning_rate_decay_factor", .value = rates.drop_factor()},
          {.key = "opt_learning_rate_decay_steps", .value = schedule.drops()},
          {.key = "num_image_candidates",
           .value = rpn.training_proposals() * (rpn.share_proposals() ? images : 1)},
          {.key = "min_image_size", .value = config.input().min_size()},
          {.key = "max_image_size", .value = config.input().max_size()}};
}

}  // namespace trainmark::maskrcnn
