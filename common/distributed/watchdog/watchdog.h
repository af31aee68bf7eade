// The watchdog, which keeps a failed or stalled job from hanging.

#ifndef TRAINMARK_COMMON_DISTRIBUTED_WATCHDOG_WATCHDOG_H_
#define TRAINMARK_COMMON_DISTRIBUTED_WATCHDOG_WATCHDOG_H_

#include <chrono>
#include <ctime>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/base/thread_annotations.h"
#include "absl/status/status.h"
#include "absl/synchronization/mutex.h"
#include "common/base/periodic.h"
#include "common/distributed/launch/launch.h"
#include "common/distributed/launch/rendezvous.h"
#include "common/distributed/watchdog/activity.h"

namespace trainmark {

// Ends a job that cannot continue, on every rank and with a single explanation. The watchdogs of
// the ranks communicate through the store, because a process group is unusable after a failure.
//
// A rank that has timed out or lost a connection starts a roll call: every responsive rank
// reports its Activity, and the rank that asked works out which ranks are at fault. The first error
// that any rank publishes, from a roll call or otherwise, becomes the job's final error. Each rank
// then has a few seconds to clean up before the watchdog exits the process.
//
// A frozen rank cannot exit by itself. Trainmark's launcher kills it, but other launchers may wait
// for ever. Under those, a kernel timer kills a rank that has been frozen for longer than the
// timeout.
class Watchdog {
 public:
  struct Options {
    std::chrono::milliseconds timeout;
    // Called once, on any thread, with the job's final error, which carries its Culprits. `ours` is
    // true on the rank that published the error, or on every rank that has lost the store. Returns
    // the code to exit with.
    std::function<int(const absl::Status& error, bool ours)> on_final_error;
  };

  // `rank` and `rendezvous` must outlive the watchdog.
  Watchdog(const Rank& rank, const Rendezvous& rendezvous, Options options);
  ~Watchdog();

  Activity& activity() { return activity_; }

  // Until this is called, a stop signal ends the job at once.
  void LeaveStopSignalsToCaller();

  // Both of these end the job, and return its final error within a few seconds. End proposes
  // `error`, prefixed with this rank's name unless all ranks share the error (see MarkShared).
  // CallRoll starts a roll call because of `cause`.
  absl::Status End(const absl::Status& error);
  absl::Status CallRoll(const std::string& cause);
  // Whether the job's final error is known.
  bool ended();

 private:
  using Clock = std::chrono::steady_clock;

  // These run on the thread of `store_poller_`. A store call may hang, so the thread of `timer_`
  // never makes one.
  void PollStore();
  void SyncWithStore();
  void PublishError(const absl::Status& error);
  void Disconnect();

  void Tick();
  void ResetKillTimer();
  void ProposeError(const absl::Status& error) ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  void RequestRollCall(const std::string& cause) ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  void SetFinalError(const absl::Status& error, bool ours) ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  absl::Status AwaitFinalError() ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  absl::Status ErrorWithoutStore() const ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  absl::Status MakeAbortError(std::string_view fault, std::string_view cause,
                              std::vector<int> ranks) const;

  const Rank& rank_;
  const Rendezvous& rendezvous_;
  const Options options_;
  const bool single_rank_;
  Activity activity_;

  absl::Mutex mutex_;
  bool handles_stop_signals_ ABSL_GUARDED_BY(mutex_) = true;
  absl::Status proposed_error_ ABSL_GUARDED_BY(mutex_);
  std::string roll_call_cause_ ABSL_GUARDED_BY(mutex_);
  absl::Status final_error_ ABSL_GUARDED_BY(mutex_);
  int exit_code_ ABSL_GUARDED_BY(mutex_) = 0;
  // The time by which the final error must be known. Once it is known, the time at which the
  // process exits.
  Clock::time_point deadline_ ABSL_GUARDED_BY(mutex_) = Clock::time_point::max();
  // Whether this rank has stopped using the store.
  bool disconnected_ ABSL_GUARDED_BY(mutex_) = false;

  // Used only by the thread of `store_poller_`.
  c10::intrusive_ptr<c10d::Store> store_;
  bool reported_ = false;
  std::optional<Clock::time_point> roll_call_start_;  // Set if this rank started the roll call.

  // Used only by the thread of `timer_`.
  Clock::time_point last_tick_ = Clock::now();
  timer_t kill_timer_ = {};

  std::optional<PeriodicTask> timer_;
  std::optional<PeriodicTask> store_poller_;
};

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_DISTRIBUTED_WATCHDOG_WATCHDOG_H_
