#include "workloads/maskrcnn/mlperf.h"

#include <algorithm>

namespace trainmark::maskrcnn {

Benchmark CocoBenchmark() {
  return {.preset = "coco",
          .training_samples = 117'266,  // Those of train2017 that have a usable object.
          .validation_samples = 5'000,
          .rulesets = {"3.1.0"},
          .tunable = {"schedule.drop_steps", "schedule.warmup_factor"}};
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
