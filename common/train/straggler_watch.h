#ifndef TRAINMARK_COMMON_TRAIN_STRAGGLER_WATCH_H_
#define TRAINMARK_COMMON_TRAIN_STRAGGLER_WATCH_H_

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "common/formats/json.h"
#include "common/logging/stragglers.h"
#include "common/train/job.h"
#include "torch/types.h"

namespace trainmark {

// Keeps where each rank's steps go during training, and warns once of a rank that keeps holding the
// others up. Batches that are hard by chance even out over the rounds. Sharded weights do not, so
// with those only the wait for input is judged.
class StragglerWatch {
 public:
  // `job` must outlive the watch.
  explicit StragglerWatch(const Job& job);

  // Collective. `mean` is that of this rank's `steps` since the last call.
  void Add(const StepSplit& mean, int64_t steps);
  // Collective. Takes in the steps that do not fill a round.
  void Finish();

  // The fields of the summary. A single rank has none.
  Json Summarize() const;

 private:
  // Returns every rank's mean step since the last call.
  std::vector<StepSplit> Exchange();
  void Judge(double StepSplit::* part, const char* cause, const char* doing);

  const Job& job_;
  const int ranks_;
  // [ranks, 3]: seconds in the parts of a StepSplit. Only this rank's row of the first is filled.
  torch::Tensor pending_;
  torch::Tensor totals_;
  int64_t pending_steps_ = 0;
  int64_t total_steps_ = 0;
  std::vector<Rounds> recent_;
  std::map<int, std::string> causes_;
};

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_TRAIN_STRAGGLER_WATCH_H_
