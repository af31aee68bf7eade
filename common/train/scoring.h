#ifndef TRAINMARK_COMMON_TRAIN_SCORING_H_
#define TRAINMARK_COMMON_TRAIN_SCORING_H_

#include <string>
#include <vector>

#include "common/train/hook.h"
#include "common/train/job.h"

namespace trainmark {

// Why a training run that got as far as `progress` is not fit for a closed submission. Empty if it
// is.
std::vector<std::string> ReasonsNotToScore(const Request& request, const Progress& progress);

// More such reasons, which depend on what happened before the clock started.
std::vector<std::string> BrokenClockRules(const Request& request, int64_t run_start_ms,
                                          bool read_samples_before);

// Whether the clock is to start before the data is opened. A run that cannot be eligible in any
// case prepares its data off the clock.
bool OpensDataOnClock(const Request& request);

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_TRAIN_SCORING_H_
