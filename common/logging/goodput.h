// Goodput: the share of a run's wall time that went into steps whose results were kept.
//
// A run appends to a timeline, which is a line of text for each stretch of time. It covers all
// attempts, and stays true when an attempt is killed.
//
//   timeline += FormatStretch({Stretch::kSteps, NowMilliseconds(), step});
//   const double share = ComputeGoodput(timeline, last_step).share();

#ifndef TRAINMARK_COMMON_LOGGING_GOODPUT_H_
#define TRAINMARK_COMMON_LOGGING_GOODPUT_H_

#include <cstdint>
#include <string>
#include <string_view>

#include "common/formats/json.h"

namespace trainmark {

// The time from the end of the stretch before it to `end_ms`.
struct Stretch {
  enum Kind {
    kDowntime,  // It ends when an attempt's program starts.
    kStartup,
    kSteps,
    kEvaluation,
    kSaving,
    // Not a stretch, but a sign of life. The time from the last stretch of an attempt to its last
    // sign of life was lost.
    kAlive,
  };

  Kind kind;
  int64_t end_ms;        // In milliseconds since 1970.
  int64_t step = 0;      // The steps that the model has taken at its end.
  int64_t input_ms = 0;  // The part of kSteps that was spent waiting for input.
};

std::string FormatStretch(const Stretch& stretch);

// The times are in seconds, and add up to wall().
struct Goodput {
  double wall() const {
    return kept_steps + startup + input + evaluation + saving + lost_steps + downtime;
  }
  double share() const { return wall() > 0 ? kept_steps / wall() : 0; }

  // Returns the field `goodput` of summary.json, and one line for the console.
  Json ToJson() const;
  std::string Describe() const;

  int attempts = 0;
  double kept_steps = 0;  // Without their waits for input.
  double startup = 0;
  double input = 0;
  double evaluation = 0;
  double saving = 0;
  double lost_steps = 0;
  double downtime = 0;
};

// Steps are lost if a later attempt resumed from before them, or if they come after `last_step`. A
// damaged line is passed over.
Goodput ComputeGoodput(std::string_view timeline, int64_t last_step);

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_LOGGING_GOODPUT_H_
