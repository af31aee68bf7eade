#include "workloads/maskrcnn/mlperf.h"

#include <algorithm>
#include <vector>

#include "common/formats/benchmark.h"
#include "common/formats/json.h"
#include "workloads/maskrcnn/config.pb.h"

namespace trainmark::maskrcnn {
namespace {

// `images` is the number of images in one device's forward pass.
std::vector<MllogEvent> Hyperparameters(const Config& whole, const Schedule& schedule,
                                        int64_t images) {
  const auto config = whole.Get<MaskRcnnConfig>();
  const ScheduleConfig& rates = schedule.config();
  const RpnConfig& rpn = config.model().rpn();
  // MLPerf's warm-up factor is the amount by which the learning rate rises in each warm-up step.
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

std::vector<Limit> Limits() {
  return {{.key = "opt_base_learning_rate",
           .test = Limit::kMultipleOf,
           .value = 0.02,
           .least_batch = 16},
          {.key = "opt_base_learning_rate",
           .test = Limit::kMultipleOrFractionOf,
           .value = 0.02,
           .below_batch = 16},
          {"num_image_candidates", Limit::kMultipleOf, 1000},
          {"opt_learning_rate_decay_factor", Limit::kEquals, 0.1},
          // The rules write this as (60000, 80000) x (1 + K / 10) x 16 / batch, for a whole K.
          {"opt_learning_rate_decay_steps", Limit::kSamplesAreMultipleOf,
           Json::array({96'000, 128'000})}};
}

}  // namespace

Benchmark CocoBenchmark() {
  return {.name = "maskrcnn",
          .preset = "coco",
          .training_samples = 117'266,  // The images of train2017 that have a usable object.
          .validation_samples = 5'000,
          .target = {{"BBOX", 0.377}, {"SEGM", 0.339}},
          .rulesets = {"3.1.0"},
          .open_only_rulesets = {"2.1.0"},
          .tunable = {"schedule.drop_steps", "schedule.warmup_factor"},
          .limits = Limits(),
          // From the newest ruleset in mlperf_logging 4.1.68.
          .reference_points = {{8, 12.75}, {128, 14}, {272, 17.125}},
          .opens_data_on_clock = true};
}

MlperfRecipe Mlperf() {
  return {.benchmarks = {CocoBenchmark()}, .hyperparameters = Hyperparameters};
}

}  // namespace trainmark::maskrcnn
