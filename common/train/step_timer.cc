#include "common/train/step_timer.h"

#include "common/base/machine.h"
#include "common/device/cuda.h"

namespace trainmark {

void StepTimer::StartStep() {
  if (!stopwatch_) stopwatch_.emplace(device_);
  step_start_ = Clock::now();
  waited_before_ = communicator_.seconds_waited();
}

void StepTimer::InputArrived() {
  steps_.push_back({.input = std::chrono::duration<double>(Clock::now() - step_start_).count()});
}

void StepTimer::EndStep() {
  steps_.back().collectives = communicator_.seconds_waited() - waited_before_;
  stopwatch_->Lap();
}

Pace StepTimer::Drain(Meters& meters) {
  // A GPU waits for the other ranks in its stream, where the host cannot see it.
  const bool split = device_.is_cpu() && communicator_.shard().world_size > 1;
  const std::vector<double>& seconds = stopwatch_->Seconds();
  Metrics means;
  const auto add = [&](const char* name, double value) {
    meters[name].Add(value);
    means[name] += value / steps_.size();
  };
  for (size_t i = 0; i < steps_.size(); ++i) {
    add(kStepTime, seconds[i]);
    add(kDataWait, steps_[i].input);
    if (!split) continue;
    add(kCollectiveWait, steps_[i].collectives);
    add(kComputeTime, seconds[i] - steps_[i].input - steps_[i].collectives);
  }
  stopwatch_.reset();
  steps_.clear();
  return {.times = means,
          .samples_per_second = global_batch_size_ / means[kStepTime],
          .peak_bytes = device_.is_cuda() ? cuda::PeakBytes(device_)
                                          : ProcessResourceUsage().peak_resident_bytes};
}

}  // namespace trainmark
