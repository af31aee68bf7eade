#include "common/train/probe/drill.h"

#include <unistd.h>

#include <csignal>
#include <thread>

#include "common/device/device.h"

namespace trainmark {

// Synchronizes first, because a delay on the host would not slow a GPU that still has queued work.
Drill::Clock::time_point Drill::EndOfDelay() {
  Synchronize(device_);
  const Clock::time_point now = Clock::now();
  if (resumed_) delay_ = (now - *resumed_) / 4;
  return resumed_.emplace(now + delay_);
}

void Drill::DelayInput() {
  if (kind_ == ProbeConfig::slow_input) std::this_thread::sleep_until(EndOfDelay());
}

void Drill::DelayCompute() {
  if (kind_ != ProbeConfig::slow_compute) return;
  for (const Clock::time_point end = EndOfDelay(); Clock::now() < end;) continue;
}

void Drill::HangOrCrash() const {
  if (kind_ == ProbeConfig::crash) raise(SIGKILL);
  while (kind_ == ProbeConfig::hang) pause();
}

void Drill::Corrupt(const torch::Tensor& bytes) const {
  if (kind_ == ProbeConfig::corrupt) bytes[0].bitwise_xor_(1);
}

}  // namespace trainmark
