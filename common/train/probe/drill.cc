#include "common/train/probe/drill.h"

#include <unistd.h>

#include <sys/prctl.h>
#include <sys/wait.h>
#include <csignal>
#include <thread>

#include "common/base/machine.h"
#include "common/device/device.h"

namespace trainmark {

namespace {

void SleepSeconds(double seconds) {
  std::this_thread::sleep_for(std::chrono::duration<double>(seconds));
}

// Starts a process that spins until its parent ends.
pid_t StartBusyProcess() {
  const pid_t parent = getpid();
  const pid_t child = fork();
  if (child != 0) return child;
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  while (getppid() == parent) continue;
  _exit(0);
}

}  // namespace

Drill::Drill(const ProbeConfig& config, int rank, torch::Device device)
    : kind_(rank == config.drill_rank() ? config.drill() : ProbeConfig::none),
      device_(device),
      is_slow_(kind_ == ProbeConfig::slow_compute),
      is_corrupt_(kind_ == ProbeConfig::corrupt) {
  for (int i = 0; kind_ == ProbeConfig::contended && i < UsableCores(); ++i) {
    if (const pid_t child = StartBusyProcess(); child > 0) busy_processes_.push_back(child);
  }
}

Drill::~Drill() {
  for (const pid_t child : busy_processes_) {
    kill(child, SIGKILL);
    waitpid(child, nullptr, 0);
  }
}

void Drill::SetBurnInProgress(double share_done, int checks) {
  if (kind_ == ProbeConfig::late_slowdown) is_slow_ = share_done > 0.55;
  if (kind_ == ProbeConfig::rare_corruption) is_corrupt_ = checks % 50 == 24;
}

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
  if (!is_slow_) return;
  for (const Clock::time_point end = EndOfDelay(); Clock::now() < end;) continue;
}

void Drill::DelayDevice(double seconds) const {
  if (kind_ == ProbeConfig::slow_device) SleepSeconds(3 * seconds);
}

void Drill::HangOrCrash() const {
  if (kind_ == ProbeConfig::crash) raise(SIGKILL);
  while (kind_ == ProbeConfig::hang) pause();
}

void Drill::Corrupt(const torch::Tensor& bytes) const {
  if (is_corrupt_) bytes[0].bitwise_xor_(1);
}

TransferFault Drill::FaultOfLinkTo(int peer) {
  if (faulty_peer_.value_or(peer) != peer) return nullptr;
  faulty_peer_ = peer;
  if (kind_ == ProbeConfig::slow_link)
    return [](double seconds, const torch::Tensor& /*received*/) { SleepSeconds(7 * seconds); };
  if (kind_ == ProbeConfig::corrupt_link)
    return [](double /*seconds*/, const torch::Tensor& received) { received[0].bitwise_xor_(1); };
  return nullptr;
}

}  // namespace trainmark
