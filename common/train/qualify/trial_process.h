// Starts and monitors the child process of a trial. The child is this same program, with its
// TrialSpec in an environment variable. It prints a line of JSON before each piece of work, so that
// the parent can blame a crash or a hang on the fast path that was running.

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

struct TrialSpec {
  std::string config;  // The whole job's configuration, as a text proto.
  std::string device;
  PathNames paths;
  // The number of samples in each forward pass.
  int64_t samples = 0;
  bool trains = true;       // Otherwise the model only evaluates.
  bool only_graph = false;  // Tries only the graph, since the other paths have passed already.

  // The child's position in the job. If `store_port` is 0, the child runs without peers. Otherwise
  // it connects to the other ranks' children through that store, to try the graph on real
  // collectives.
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
  double other_seconds;  // The limit for work that has no reference time to compare with.
};

// Called in the parent. Runs the child until it exits, and logs its stages. A crash or a hang is
// reported in the TrialResult. A stop signal is an error, and so is a configuration that the child
// refuses.
absl::StatusOr<TrialResult> RunTrialProcess(const TrialSpec& spec, TimeLimits limits,
                                            Journal& journal);

// The remaining functions are for the child. This one returns nullopt in any other process.
std::optional<TrialSpec> TrialSpecOfThisProcess();

// `stage` is shown to the user.
void ReportStage(std::string_view stage);
// Announces work that runs no fast path.
void ReportOtherWork();
// Announces work that runs `path`, or several paths if `path` is empty. The same work took
// `reference_seconds` with the reference, which sets its time limit.
void ReportPathWork(std::string_view path, double reference_seconds);
void ReportRejection(const Rejection& rejection);

// Each of these ends the trial.
void ReportPassed(const PathNames& paths);
void ReportFailure(const Rejection& failure);
void ReportError(const absl::Status& error);

}  // namespace trainmark::qualify

#endif  // TRAINMARK_COMMON_TRAIN_QUALIFY_TRIAL_PROCESS_H_
