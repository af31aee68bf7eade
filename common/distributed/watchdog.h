#ifndef TRAINMARK_COMMON_DISTRIBUTED_WATCHDOG_H_
#define TRAINMARK_COMMON_DISTRIBUTED_WATCHDOG_H_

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
#include "common/distributed/activity.h"
#include "common/distributed/launch.h"
#include "common/distributed/rendezvous.h"

namespace trainmark {

// Ends a job that cannot go on, on every rank and with one explanation. It talks through the
// store, since a process group that has failed is of no more use.
//
// A rank that has waited too long, or has lost a connection, calls the roll: every rank that can
// reports its Activity, and the caller names the fault. That, or any other error, becomes the job's
// ending if it is the first. Each rank then has a few seconds to wind up, and exits regardless. A
// frozen rank cannot. Our own launcher kills it, but others may wait, so under those a timer in the
// kernel does once the rank has been frozen for longer than the timeout.
class Watchdog {
 public:
  struct Options {
    std::chrono::milliseconds timeout;
    // Called once, on any thread, with the job's ending, which carries its Culprits. `ours` holds
    // on one rank, or on each that has lost the store. Returns the code to exit with.
    std::function<int(const absl::Status& ending, bool ours)> on_ending;
  };

  // `rank` and `meeting` must outlive the watchdog.
  Watchdog(const Rank& rank, const Meeting& meeting, Options options);
  ~Watchdog();

  Activity& activity() { return activity_; }

  // Until this is called, a stop signal ends the job at once.
  void LeaveStopSignalsToCaller();

  // These two return the job's ending, within a few seconds. The first puts this rank's name
  // before an error that is not Shared.
  absl::Status End(const absl::Status& error);
  absl::Status CallRoll(const std::string& cause);
  bool ended();

 private:
  using Clock = std::chrono::steady_clock;

  // The messenger's work. It may hang in the store, so the timer never touches that.
  void Deliver();
  void Exchange();
  void Claim(const absl::Status& error);
  void Leave();

  void Tick();
  void PutOffDeath();
  void Propose(const absl::Status& error) ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  void Suspect(const std::string& cause) ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  void Settle(const absl::Status& ending, bool ours) ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  absl::Status AwaitEnding() ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  absl::Status FaultWithoutStore() const ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  absl::Status Abort(std::string_view fault, std::string_view suspicion,
                     std::vector<int> ranks) const;

  const Rank& rank_;
  const Meeting& meeting_;
  const Options options_;
  const bool alone_;
  Activity activity_;

  absl::Mutex mutex_;
  bool heed_signals_ ABSL_GUARDED_BY(mutex_) = true;
  absl::Status proposal_ ABSL_GUARDED_BY(mutex_);
  std::string suspicion_ ABSL_GUARDED_BY(mutex_);
  absl::Status ending_ ABSL_GUARDED_BY(mutex_);
  int exit_code_ ABSL_GUARDED_BY(mutex_) = 0;
  // When the ending must be known or, once it is, when the process exits.
  Clock::time_point deadline_ ABSL_GUARDED_BY(mutex_) = Clock::time_point::max();
  bool left_ ABSL_GUARDED_BY(mutex_) = false;  // Whether the messenger is done with the store.

  // The messenger's alone.
  c10::intrusive_ptr<c10d::Store> store_;
  bool reported_ = false;
  std::optional<Clock::time_point> called_;  // When this rank called the roll, if it did.

  // The timer's alone.
  Clock::time_point last_tick_ = Clock::now();
  timer_t dead_mans_switch_ = {};

  std::optional<Periodic> timer_;
  std::optional<Periodic> messenger_;
};

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_DISTRIBUTED_WATCHDOG_H_
