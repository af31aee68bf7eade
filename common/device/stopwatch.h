// Times a sequence of laps on a device without stalling it.
//
//   Stopwatch stopwatch(device);
//   for (int i = 0; i < steps; ++i) {
//     QueueStep();
//     stopwatch.Lap();
//   }
//   const std::vector<double> seconds = stopwatch.Seconds();

#ifndef TRAINMARK_COMMON_DEVICE_STOPWATCH_H_
#define TRAINMARK_COMMON_DEVICE_STOPWATCH_H_

#include <chrono>
#include <deque>
#include <vector>

#include "c10/core/Event.h"
#include "torch/types.h"

namespace trainmark {

// On a GPU this uses CUDA events in the current stream, because the host runs far ahead of the
// device. On a CPU it uses the monotonic clock. The first lap starts on construction.
class Stopwatch {
 public:
  explicit Stopwatch(torch::Device device);

  // Ends the current lap after the work queued so far. Never waits for the device.
  void Lap();

  // Waits for the last lap to end, and returns the duration of every lap.
  const std::vector<double>& Seconds();

 private:
  void Mark();
  void ReadOldestLap();

  torch::Device device_;
  std::chrono::steady_clock::time_point last_;
  // The first event marks the end of the laps that are already in `seconds_`.
  std::deque<c10::Event> marks_;
  std::vector<double> seconds_;
};

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_DEVICE_STOPWATCH_H_
