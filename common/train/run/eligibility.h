// Decides whether a training run is eligible for a closed MLPerf submission.

#ifndef TRAINMARK_COMMON_TRAIN_RUN_ELIGIBILITY_H_
#define TRAINMARK_COMMON_TRAIN_RUN_ELIGIBILITY_H_

#include <cstdint>
#include <string>
#include <vector>

#include "common/formats/json.h"
#include "common/logging/mllog.h"
#include "common/lr/schedule.h"
#include "common/train/run/request.h"

namespace trainmark {

// Returns the workload's hyperparameters under MLPerf's key names.
std::vector<MllogEvent> Hyperparameters(const Request& request, const Schedule& schedule,
                                        int64_t samples_per_pass);

// Returns the same hyperparameters and global_batch_size as one JSON object.
Json HyperparameterValues(const Request& request, const Schedule& schedule,
                          int64_t samples_per_pass);

// How far a run got.
struct RunOutcome {
  int64_t first_step = 0;  // Above zero if the run was resumed.
  int64_t step = 0;
  bool target_met = false;
};

// Returns one sentence for each reason why the run is not eligible. `hyperparameters` come from
// HyperparameterValues.
std::vector<std::string> IneligibilityReasons(const Request& request, const Data& data,
                                              const Json& hyperparameters, RunOutcome outcome);

// Returns further reasons for ineligibility, which depend on what happened before the clock
// started.
std::vector<std::string> BrokenClockRules(const Request& request, int64_t run_start_ms,
                                          bool read_samples_before);

// Whether the clock must start before the data is opened. A run that cannot be eligible anyway
// prepares its data before the clock starts.
bool OpensDataOnClock(const Request& request);

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_TRAIN_RUN_ELIGIBILITY_H_
