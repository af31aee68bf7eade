#include "common/lr/schedule.h"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "common/base/status.h"
#include "common/base/status_macros.h"

namespace trainmark {

Schedule::Schedule(const ScheduleConfig& config, int64_t steps_per_epoch)
    : config_(config),
      steps_per_epoch_(steps_per_epoch),
      total_steps_(config.has_steps() ? config.steps()
                                      : std::llround(config.epochs() * steps_per_epoch)),
      warmup_steps_(config.has_warmup_steps()
                        ? config.warmup_steps()
                        : std::llround(config.warmup_epochs() * steps_per_epoch)),
      decay_start_(config.has_decay_start_step() ? config.decay_start_step() : warmup_steps_),
      decay_steps_(
          config.has_decay_steps()
              ? config.decay_steps()
              : std::max<int64_t>(total_steps_ - decay_start_ + (config.as_in_nemo() ? 0 : 1), 0)),
      drops_(config.drop_steps().begin(), config.drop_steps().end()) {
  for (const double epochs : config.drop_epochs()) {
    drops_.push_back(std::llround(epochs * steps_per_epoch));
  }
  std::ranges::sort(drops_);
}

absl::StatusOr<Schedule> Schedule::Create(const ScheduleConfig& config, int64_t steps_per_epoch) {
  Schedule schedule(config, steps_per_epoch);
  TM_RETURN_IF_ERROR(schedule.Validate());
  return schedule;
}

absl::Status Schedule::Validate() const {
  if (total_steps_ < 1) {
    return BadInput("schedule.epochs is %g, which is less than one step; an epoch has %d steps",
                    config_.epochs(), steps_per_epoch_);
  }
  // A recipe that sets decay_start_step is defined in steps, so a smaller data set may end it
  // during the warm-up. That is not an error.
  if (warmup_steps_ > total_steps_ && !config_.has_decay_start_step()) {
    return BadInput(
        "the warm-up of %d steps is longer than the whole schedule of %d; lower %s", warmup_steps_,
        total_steps_,
        config_.has_warmup_steps() ? "schedule.warmup_steps" : "schedule.warmup_epochs");
  }
  if (decay_start_ < warmup_steps_) {
    return BadInput("schedule.decay_start_step is %d, before the warm-up ends at step %d",
                    decay_start_, warmup_steps_);
  }
  if ((config_.decay() == ScheduleConfig::step) == drops_.empty()) {
    return BadInput("schedule.decay=step and schedule.drop_steps or drop_epochs need each other");
  }
  if (!drops_.empty() && drops_.front() < decay_start_) {
    return BadInput("the rate would drop at step %d, before the warm-up and hold end at step %d",
                    drops_.front(), decay_start_);
  }
  if (std::min({config_.peak_learning_rate(), end_rate(), config_.drop_factor(),
                warmup_steps_ > 0 ? WarmUpAt(config_.count_from()) : 0}) < 0) {
    return BadInput("the schedule would make the learning rate negative");
  }
  return absl::OkStatus();
}

double Schedule::end_rate() const {
  return config_.has_end_factor() ? config_.end_factor() * config_.peak_learning_rate()
                                  : config_.end_learning_rate();
}

double Schedule::RateAt(int64_t steps_taken) const {
  const int64_t t = steps_taken + config_.count_from();
  if (t < warmup_steps_) return WarmUpAt(t);
  const double peak = config_.peak_learning_rate();
  if (t < decay_start_ || config_.decay() == ScheduleConfig::constant) return peak;
  if (config_.decay() != ScheduleConfig::step) return DecayAt(t);
  const int64_t drops = std::ranges::upper_bound(drops_, t) - drops_.begin();
  return peak * std::pow(config_.drop_factor(), drops);
}

double Schedule::WarmUpLeftAt(int64_t steps_taken) const {
  const int64_t t = steps_taken + config_.count_from();
  return t < warmup_steps_ ? config_.peak_learning_rate() - WarmUpAt(t) : 0;
}

double Schedule::WarmUpAt(int64_t t) const {
  const double peak = config_.peak_learning_rate();
  if (config_.as_in_nemo()) return peak * (t + 1) / (warmup_steps_ + 1);
  const double first = config_.has_warmup_exponent() ? 1 - std::exp2(-config_.warmup_exponent())
                                                     : config_.warmup_factor();
  return peak * first + peak * (1 - first) * t / warmup_steps_;
}

double Schedule::DecayAt(int64_t t) const {
  if (t - decay_start_ >= decay_steps_) return end_rate();
  const double progress = static_cast<double>(t - decay_start_) / decay_steps_;
  const double remaining = config_.decay() == ScheduleConfig::cosine
                               ? (1 + std::cos(std::numbers::pi * progress)) / 2
                               : std::pow(1 - progress, config_.power());
  const double peak = config_.peak_learning_rate();
  return config_.end_is_floor() ? std::max(peak * remaining, end_rate())
                                : std::lerp(end_rate(), peak, remaining);
}

}  // namespace trainmark
