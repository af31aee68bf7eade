#include "common/device/stopwatch.h"

#include <utility>

#include "common/device/stream.h"

namespace trainmark {

Stopwatch::Stopwatch(torch::Device device)
    : device_(device), last_(std::chrono::steady_clock::now()) {
  if (!device.is_cpu()) Mark();
}

void Stopwatch::Lap() {
  if (device_.is_cpu()) {
    const auto now = std::chrono::steady_clock::now();
    seconds_.push_back(std::chrono::duration<double>(now - std::exchange(last_, now)).count());
    return;
  }
  Mark();
  while (marks_.size() > 1 && marks_[1].query()) ReadOldestLap();
}

const std::vector<double>& Stopwatch::Seconds() {
  if (!marks_.empty()) marks_.back().synchronize();
  while (marks_.size() > 1) ReadOldestLap();
  return seconds_;
}

void Stopwatch::Mark() {
  // LibTorch's default flag would create an event with timing disabled.
  marks_.emplace_back(device_.type(), c10::EventFlag::BACKEND_DEFAULT)
      .record(CurrentStream(device_));
}

void Stopwatch::ReadOldestLap() {
  seconds_.push_back(marks_[0].elapsedTime(marks_[1]) / 1000);
  marks_.pop_front();
}

}  // namespace trainmark
