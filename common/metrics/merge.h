// Combines the meters of all ranks.

#ifndef TRAINMARK_COMMON_METRICS_MERGE_H_
#define TRAINMARK_COMMON_METRICS_MERGE_H_

#include "common/distributed/collectives/communicator.h"
#include "common/logging/meter.h"

namespace trainmark {

// Collective. Merges each named meter over the ranks that have it, and returns the same result on
// every rank.
Meters MergeOverRanks(const Meters& own, Communicator& communicator);

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_METRICS_MERGE_H_
