#include "common/train/loop/step_timer.h"

#include <algorithm>
#include <utility>

#include "common/base/machine.h"
#include "common/device/cuda.h"

namespace trainmark {

void StepTimer::StartStep() {
  if (!stopwatch_) {
    ReadClocks();
    stopwatch_.emplace(device_);
  }
  input_.Start();
}

void StepTimer::InputArrived() { input_.Stop(); }

void StepTimer::EndStep() {
  ReadClocks();
  stopwatch_->Lap();
}

void StepTimer::ReadClocks() {
  readings_.push_back(input_.Read());
  readings_.push_back(communicator_.idle_clock().Read());
}

Pace StepTimer::Drain(Meters& meters) {
  const std::vector<double>& seconds = stopwatch_->Seconds();
  const torch::Tensor totals = torch::stack(std::exchange(readings_, {})).cpu().view({-1, 2});
  const auto nanoseconds = totals.accessor<int64_t, 2>();
  Metrics means;
  const auto add = [&](const char* name, double value) {
    meters[name].Add(value);
    means[name] += value / seconds.size();
  };
  for (size_t i = 0; i < seconds.size(); ++i) {
    const double input = 1e-9 * (nanoseconds[i + 1][0] - nanoseconds[i][0]);
    const double collectives = 1e-9 * (nanoseconds[i + 1][1] - nanoseconds[i][1]);
    add(kStepTime, seconds[i]);
    add(kDataWait, input);
    if (communicator_.shard().world_size == 1) continue;
    add(kCollectiveWait, collectives);
    add(kComputeTime, seconds[i] - input - collectives);
  }
  const int64_t steps = std::ssize(seconds);
  stopwatch_.reset();
  return {.times = means,
          .samples_per_second = global_batch_size_ / means[kStepTime],
          .peak_bytes = device_.is_cuda() ? cuda::PeakBytes(device_)
                                          : ProcessResourceUsage().peak_resident_bytes,
          .steps = steps};
}

StepSplit SplitOf(const Metrics& times) {
  const double input = times.at(kDataWait);
  const double collectives = times.contains(kCollectiveWait) ? times.at(kCollectiveWait) : 0;
  return {input, std::max(0.0, times.at(kStepTime) - input - collectives), collectives};
}

}  // namespace trainmark
