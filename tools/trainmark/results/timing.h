// What a comparison needs to know about a run's time, from its summary or from its log alone.

#ifndef TRAINMARK_TOOLS_TRAINMARK_RESULTS_TIMING_H_
#define TRAINMARK_TOOLS_TRAINMARK_RESULTS_TIMING_H_

#include <optional>

#include "tools/trainmark/results/run.h"

namespace trainmark::cli {

struct RunTiming {
  double seconds;
  // The samples that it trained on. A log may not say how many those were.
  std::optional<double> samples;
  double step_seconds;  // The part of `seconds` that went to training steps.
};

// Returns nullopt for a run that failed or was resumed. Unlike a score, a comparison can use a run
// that --max_steps cut short. For a log alone, all the time outside evaluations counts as steps.
std::optional<RunTiming> TimingOf(const Run& run);

}  // namespace trainmark::cli

#endif  // TRAINMARK_TOOLS_TRAINMARK_RESULTS_TIMING_H_
