#ifndef TRAINMARK_COMMON_DISTRIBUTED_ACTIVITY_H_
#define TRAINMARK_COMMON_DISTRIBUTED_ACTIVITY_H_

#include <chrono>
#include <cstdint>
#include <string>
#include <vector>

#include "absl/base/thread_annotations.h"
#include "absl/synchronization/mutex.h"
#include "common/distributed/roll_call.h"

namespace trainmark {

// What a rank's main thread is doing, and for how long. Any thread may ask.
//   const Activity::Span span(activity, "waiting for input", Activity::kBrief);
class Activity {
 public:
  using Seconds = std::chrono::duration<double>;

  enum Kind {
    kCollective,  // A wait for the other ranks.
    kBrief,       // Work that is stuck if it outlasts the timeout.
    kOpenEnded,
  };

  // Spans nest. `name` is a literal.
  class Span {
   public:
    Span(Activity& activity, const char* name, Kind kind);
    Span(const Span&) = delete;
    Span& operator=(const Span&) = delete;
    ~Span();

   private:
    Activity& activity_;
  };

  // The step that is being taken, or the last one. It counts from 1.
  void SetStep(int64_t step);

  Report MakeReport(int rank) const;

  // Adds to the age of the open spans, and returns whether one is overdue. Brief work gets a little
  // longer than `timeout`, so that a rank that waits for it speaks first.
  bool Age(Seconds elapsed, Seconds timeout);

 private:
  struct Open {
    const char* name;
    Kind kind;
    Seconds age;
  };

  mutable absl::Mutex mutex_;
  std::vector<Open> open_ ABSL_GUARDED_BY(mutex_);
  int64_t step_ ABSL_GUARDED_BY(mutex_) = 0;
  int64_t collectives_ ABSL_GUARDED_BY(mutex_) = 0;
};

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_DISTRIBUTED_ACTIVITY_H_
