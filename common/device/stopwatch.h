#ifndef TRAINMARK_COMMON_DEVICE_STOPWATCH_H_
#define TRAINMARK_COMMON_DEVICE_STOPWATCH_H_

#include <chrono>
#include <deque>
#include <vector>

#include "c10/core/Event.h"
#include "torch/types.h"

namespace trainmark {

// Times work where it runs: on a GPU by CUDA events in the current stream, since the host is far
// ahead of it, and on a CPU by the monotonic clock. It starts when it is made.
class Stopwatch {
 public:
  explicit Stopwatch(torch::Device device);

  // Ends a lap behind the work that has been queued. Never waits for the device.
  void Lap();

  // Waits for the last lap to end, and returns the length of each.
  const std::vector<double>& Seconds();

 private:
  void Mark();
  void ReadOldestLap();

  torch::Device device_;
  std::chrono::steady_clock::time_point last_;
  std::deque<c10::Event> marks_;  // The first is where the laps that have been read end.
  std::vector<double> seconds_;
};

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_DEVICE_STOPWATCH_H_
