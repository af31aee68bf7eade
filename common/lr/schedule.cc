#include "common/lr/schedule.h"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "common/base/status.h"

namespace trainmark {

Schedule::Schedule(const ScheduleConfig& config, int64_t steps_per_epoch)
    : config_(config),
      steps_per_epoch_(steps_per_epoch),
      total_steps_(config.has_steps() ? config.steps()
                                      : std::llround(config.epochs() * steps_per_epoch)),
      warmup_steps_(config.has_warmup_steps()
                        ? config.warmup_steps()
                        : std::llround(config.warmup_epochs() * steps_per_epoch)) {}

absl::StatusOr<Schedule> Schedule::Create(const ScheduleConfig& config, int64_t steps_per_epoch) {
  Schedule schedule(config, steps_per_epoch);
  if (schedule.total_steps_ < 1) {
    return BadInput("schedule.epochs is %g, which is less than one step; an epoch has %d steps",
                    config.epochs(), steps_per_epoch);
  }
  if (schedule.warmup_steps_ > schedule.total_steps_) {
    return BadInput("the warm-up of %d steps is longer than the whole schedule of %d; lower %s",
                    schedule.warmup_steps_, schedule.total_steps_,
                    config.has_warmup_steps() ? "schedule.warmup_steps" : "schedule.warmup_epochs");
  }
  return schedule;
}

double Schedule::RateAt(int64_t steps_taken) const {
  const double peak = config_.peak_learning_rate();
  if (steps_taken < warmup_steps_) return peak * steps_taken / warmup_steps_;
  if (config_.decay() == ScheduleConfig::constant) return peak;
  const double progress =
      std::min(1.0, static_cast<double>(steps_taken - warmup_steps_) / decay_steps());
  const double remaining = config_.decay() == ScheduleConfig::cosine
                               ? (1 + std::cos(std::numbers::pi * progress)) / 2
                               : std::pow(1 - progress, config_.power());
  return std::lerp(config_.end_learning_rate(), peak, remaining);
}

}  // namespace trainmark
