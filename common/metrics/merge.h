#ifndef TRAINMARK_COMMON_METRICS_MERGE_H_
#define TRAINMARK_COMMON_METRICS_MERGE_H_

#include "common/distributed/communicator.h"
#include "common/logging/meter.h"

namespace trainmark {

// Collective. Each meter with the values of all ranks that have it, the same on every rank.
Meters MergeOverRanks(const Meters& own, Communicator& communicator);

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_METRICS_MERGE_H_
