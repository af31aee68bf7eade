// Measures the network: the collectives over all ranks, and the links between pairs of ranks.

#ifndef TRAINMARK_COMMON_TRAIN_PROBE_NETWORK_H_
#define TRAINMARK_COMMON_TRAIN_PROBE_NETWORK_H_

#include "common/formats/json.h"
#include "common/train/probe/drill.h"
#include "common/train/run/runtime.h"

namespace trainmark {

// Both are collective, for two or more ranks, and return fields of measurements.json.
//
// Returns `sweep` and `bandwidth`.
Json SweepCollectives(const Runtime& runtime);
// Returns `links`. A link that is slower than most is measured again, and keeps its better rate,
// since it may only have been disturbed by the other pairs of its round.
Json TestLinks(const Runtime& runtime, Drill& drill);

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_TRAIN_PROBE_NETWORK_H_
