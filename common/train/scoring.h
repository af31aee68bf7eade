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

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_TRAIN_SCORING_H_
