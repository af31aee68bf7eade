// The burn-in: training for a set time, with repeated checks of the results.
//
// A short round of training is followed by a check, in which each rank computes a checksum by
// itself. The duration is divided into a fixed number of periods, and only each period's means are
// reported, so neither the memory nor the record grows with the duration.

#ifndef TRAINMARK_COMMON_TRAIN_PROBE_BURN_IN_H_
#define TRAINMARK_COMMON_TRAIN_PROBE_BURN_IN_H_

#include <functional>
#include <string>

#include "absl/status/statusor.h"
#include "common/base/files.h"
#include "common/checkpoint/state.h"
#include "common/formats/json.h"
#include "common/health/card_monitor.h"
#include "common/train/probe/drill.h"
#include "common/train/run/runtime.h"
#include "common/train/workload.h"

namespace trainmark {

struct BurnInSetup {
  const Runtime& runtime;
  Workload& workload;
  const State& weights;
  Drill& drill;
  CardMonitor* card;  // May be null.
  Path out;           // Where a checkpoint is timed. If rank 0's is empty, none is.
  // Returns a digest of deterministic steps, which is the same each time on a healthy device.
  std::function<absl::StatusOr<std::string>()> compute_checksum;
  // Called on all ranks with the fields `burn_in`, `period` and `cards` as they change.
  // docs/formats.md describes them.
  std::function<void(const Json& fields)> report;
};

// Collective. Runs for probe.burn_in_seconds.
absl::Status RunBurnIn(const BurnInSetup& setup);

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_TRAIN_PROBE_BURN_IN_H_
