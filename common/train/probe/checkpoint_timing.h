// Times saving and restoring a checkpoint, as a test of the storage that runs will use.

#ifndef TRAINMARK_COMMON_TRAIN_PROBE_CHECKPOINT_TIMING_H_
#define TRAINMARK_COMMON_TRAIN_PROBE_CHECKPOINT_TIMING_H_

#include "common/base/files.h"
#include "common/checkpoint/state.h"
#include "common/formats/json.h"
#include "common/train/run/runtime.h"

namespace trainmark {

// Collective. Saves `state` in a new folder within `out`, restores it from there, and removes the
// folder. Only rank 0's `out` counts. If some rank cannot see that folder, rank 0 saves its own
// part alone. Returns `bytes`, `ranks`, `save_seconds` and `restore_seconds`, or else `error`.
Json TimeCheckpoint(const Runtime& runtime, const State& state, const Path& out);

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_TRAIN_PROBE_CHECKPOINT_TIMING_H_
