#ifndef TRAINMARK_COMMON_TRAIN_LOOP_STRAGGLER_WATCH_H_
#define TRAINMARK_COMMON_TRAIN_LOOP_STRAGGLER_WATCH_H_

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "common/distributed/collectives/communicator.h"
#include "common/formats/json.h"
#include "common/logging/journal.h"
#include "common/logging/stragglers.h"
#include "torch/types.h"

namespace trainmark {

// Tracks how each rank spends its step time during training, and warns once about each rank that
// persistently delays the others. Times are averaged over rounds of steps, so batches that are slow
// by chance even out. An imbalance from sharded weights does not even out, so with sharded weights
// only the wait for input is checked.
class StragglerWatch {
 public:
  // The reference arguments must outlive this object.
  StragglerWatch(Communicator& communicator, Journal& journal, bool weights_are_sharded);

  // Collective. `mean` is the mean over the `steps` steps that this rank took since the last call.
  void Add(const StepSplit& mean, int64_t steps);
  // Collective. Includes the remaining steps, which do not fill a round.
  void Finish();

  // Returns the fields for summary.json. There are none in a job with one rank.
  Json Summarize() const;

 private:
  // Returns every rank's mean step times since the last call.
  std::vector<StepSplit> Exchange();
  void WarnOfStragglers(double StepSplit::* part, const char* cause, const char* doing);

  Communicator& communicator_;
  Journal& journal_;
  const bool weights_are_sharded_;
  const int ranks_;
  // Both are [ranks, 3], with the seconds spent in each part of a StepSplit. Between exchanges,
  // only this rank's row of `pending_` is filled.
  torch::Tensor pending_;
  torch::Tensor totals_;
  int64_t pending_steps_ = 0;
  int64_t total_steps_ = 0;
  std::vector<Rounds> recent_;
  std::map<int, std::string> causes_;
};

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_TRAIN_LOOP_STRAGGLER_WATCH_H_
