// Tracks what a rank is doing, so that the watchdog can notice and describe a stall.
//
//   const Activity::Span span(activity, "waiting for input", Activity::kBrief);

#ifndef TRAINMARK_COMMON_DISTRIBUTED_WATCHDOG_ACTIVITY_H_
#define TRAINMARK_COMMON_DISTRIBUTED_WATCHDOG_ACTIVITY_H_

#include <chrono>
#include <cstdint>
#include <string>
#include <vector>

#include "absl/base/thread_annotations.h"
#include "absl/synchronization/mutex.h"
#include "common/distributed/watchdog/roll_call.h"

namespace trainmark {

// What a rank's main thread is doing, and for how long it has been doing so. Thread-safe.
class Activity {
 public:
  using Seconds = std::chrono::duration<double>;

  enum Kind {
    kCollective,  // A wait for the other ranks, which is subject to the timeout.
    kBrief,       // Work that counts as stuck if it outlasts the timeout.
    kOpenEnded,   // Work that may take any length of time.
  };

  // Records one activity for the lifetime of the object. Spans nest. `name` must be a string
  // literal.
  class Span {
   public:
    Span(Activity& activity, const char* name, Kind kind);
    Span(const Span&) = delete;
    Span& operator=(const Span&) = delete;
    ~Span();

   private:
    Activity& activity_;
  };

  // Sets the current step, or the last step taken. Steps count from 1.
  void SetStep(int64_t step);

  RankReport MakeReport(int rank) const;

  // Adds `elapsed` to the age of each open span, and returns whether any span is overdue. kBrief
  // work gets a little longer than `timeout`, so that a rank that is waiting for that work times
  // out first.
  bool AdvanceTime(Seconds elapsed, Seconds timeout);

 private:
  struct OpenSpan {
    const char* name;
    Kind kind;
    Seconds age;
  };

  mutable absl::Mutex mutex_;
  std::vector<OpenSpan> open_ ABSL_GUARDED_BY(mutex_);
  int64_t step_ ABSL_GUARDED_BY(mutex_) = 0;
  int64_t collectives_ ABSL_GUARDED_BY(mutex_) = 0;
};

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_DISTRIBUTED_WATCHDOG_ACTIVITY_H_
