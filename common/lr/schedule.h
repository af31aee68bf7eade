// Learning-rate schedules: a linear warm-up, then polynomial, cosine or step decay, or a constant
// rate.
//
//   TM_ASSIGN_OR_RETURN(const Schedule schedule, Schedule::Create(config, steps_per_epoch));
//   const double learning_rate = schedule.RateAt(steps_taken);

#ifndef TRAINMARK_COMMON_LR_SCHEDULE_H_
#define TRAINMARK_COMMON_LR_SCHEDULE_H_

#include <cstdint>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "common/lr/schedule.pb.h"

namespace trainmark {

// The learning rate as a pure function of the step, so a checkpoint holds nothing of it. Every
// optimizer gets this rate, and a group of parameters takes a fixed multiple of it.
//
// t counts the steps from `count_from`, and there are T in all. The rate has four parts:
//   t < W           warm-up  peak * (f + (1 - f) * t / W)
//   W <= t < S      hold     peak. S is W unless it is set.
//   S <= t < S + D  decay    end + (peak - end) * r, or max(peak * r, end) if the end is a floor.
//                            With p = (t - S) / D, r is (1 - p)^power or (1 + cos(pi * p)) / 2.
//                            D is T - S + 1 unless it is set, as in MLPerf's ResNet.
//   S + D <= t               end
// With as_in_nemo, f is 1 / (W + 1) and D is T - S, as in MLPerf's language models.
// With no warm-up the first step has the peak rate, and with D = 0 the rate falls to the end at S.
// Step decay multiplies the rate by drop_factor from each of its steps on, and has no end rate.
class Schedule {
 public:
  // Lengths in epochs are rounded to the nearest step. Parts that overlap are bad input.
  static absl::StatusOr<Schedule> Create(const ScheduleConfig& config, int64_t steps_per_epoch);

  double RateAt(int64_t steps_taken) const;
  // Returns the peak rate minus RateAt(steps_taken) during the warm-up, and 0 afterwards.
  double WarmUpLeftAt(int64_t steps_taken) const;

  const ScheduleConfig& config() const { return config_; }
  int64_t steps_per_epoch() const { return steps_per_epoch_; }
  int64_t total_steps() const { return total_steps_; }
  int64_t warmup_steps() const { return warmup_steps_; }
  int64_t decay_start() const { return decay_start_; }
  int64_t decay_steps() const { return decay_steps_; }
  // The steps at which step decay lowers the rate.
  const std::vector<int64_t>& drops() const { return drops_; }
  double end_rate() const;

 private:
  Schedule(const ScheduleConfig& config, int64_t steps_per_epoch);

  absl::Status Validate() const;
  double WarmUpAt(int64_t t) const;
  double DecayAt(int64_t t) const;

  ScheduleConfig config_;
  int64_t steps_per_epoch_;
  int64_t total_steps_;
  int64_t warmup_steps_;
  int64_t decay_start_;
  int64_t decay_steps_;
  std::vector<int64_t> drops_;
};

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_LR_SCHEDULE_H_
