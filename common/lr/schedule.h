#ifndef TRAINMARK_COMMON_LR_SCHEDULE_H_
#define TRAINMARK_COMMON_LR_SCHEDULE_H_

#include <cstdint>

#include "absl/status/statusor.h"
#include "common/lr/schedule.pb.h"

namespace trainmark {

// The learning rate as a pure function of the step, so a checkpoint holds nothing of it.
//
// With t the steps already taken, W warm-up steps and T steps in all, the rate is peak * t / W
// until t = W. It then decays over D = T - W + 1 steps, as MLPerf's ResNet does: with
// p = (t - W) / D, it is end + (peak - end) * (1 - p)^power, or the cosine counterpart. With no
// warm-up the first step has the peak rate. Past the decay the rate stays where that ended.
class Schedule {
 public:
  // Lengths in epochs are rounded to the nearest step.
  static absl::StatusOr<Schedule> Create(const ScheduleConfig& config, int64_t steps_per_epoch);

  double RateAt(int64_t steps_taken) const;

  const ScheduleConfig& config() const { return config_; }
  int64_t steps_per_epoch() const { return steps_per_epoch_; }
  int64_t total_steps() const { return total_steps_; }
  int64_t warmup_steps() const { return warmup_steps_; }
  int64_t decay_steps() const { return total_steps_ - warmup_steps_ + 1; }

 private:
  Schedule(const ScheduleConfig& config, int64_t steps_per_epoch);

  ScheduleConfig config_;
  int64_t steps_per_epoch_;
  int64_t total_steps_;
  int64_t warmup_steps_;
};

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_LR_SCHEDULE_H_
