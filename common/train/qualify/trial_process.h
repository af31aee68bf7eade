// A trial runs in a child process: this program, started again with its orders in a variable. The
// child prints a line of JSON before each thing that it does, so that a crash or a hang can be
// traced to the path that was running.

#ifndef TRAINMARK_COMMON_TRAIN_QUALIFY_TRIAL_PROCESS_H_
#define TRAINMARK_COMMON_TRAIN_QUALIFY_TRIAL_PROCESS_H_

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "common/formats/json.h"
#include "common/logging/journal.h"
#include "common/train/qualify/search.h"
#include "common/train/qualify/verdict.h"

namespace trainmark::qualify {

struct TrialOrders {
  std::string config;  // As a text proto, for the whole job.
  std::string device;
  Names paths;
  int64_t samples = 0;
  bool trains = true;       // Otherwise the model only evaluates.
  bool only_graph = false;  // The other paths have passed already.

  // The child's place. It has no peers unless a store is named, at which it meets the children of
  // the other ranks, to try the graph on real collectives.
  int rank = 0;
  int ranks = 1;
  int ranks_on_host = 1;
  int ranks_on_cores = 1;
  std::string own_address;
  bool loopback = true;
  std::string store_address;
  int store_port = 0;
};

struct TimeLimits {
  double path_seconds;   // fast_paths.timeout_seconds.
  double other_seconds;  // For work that has no reference to be measured by.
};

// In the parent: runs the child to its end, and shows its stages. A stop signal is an error, and so
// is a configuration that the child refuses.
absl::StatusOr<TrialResult> RunTrialProcess(const TrialOrders& orders, TimeLimits limits,
                                            Journal& journal);

// The rest is for the child. This is empty in any other process.
std::optional<TrialOrders> OrdersForThisProcess();

// `stage` is shown to the user.
void ReportStage(std::string_view stage);
// What comes next runs no fast path.
void ReportOtherWork();
// What comes next runs `path`, or several if that is empty, and took its reference so long.
void ReportPathWork(std::string_view path, double reference_seconds);
void ReportRejection(const Rejection& rejection);

// Each of these ends the trial.
void ReportPassed(const Names& paths);
void ReportFailure(const Rejection& failure);
void ReportError(const absl::Status& error);

}  // namespace trainmark::qualify

#endif  // TRAINMARK_COMMON_TRAIN_QUALIFY_TRIAL_PROCESS_H_
