// Job holds one rank's runtime, workload and run folder for the duration of a command.

#ifndef TRAINMARK_COMMON_TRAIN_RUN_JOB_H_
#define TRAINMARK_COMMON_TRAIN_RUN_JOB_H_

#include <memory>
#include <optional>
#include <string>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "common/checkpoint/state.h"
#include "common/parallel/sharding_groups.h"
#include "common/train/context.h"
#include "common/train/run/opened_data.h"
#include "common/train/run/request.h"
#include "common/train/run/run_folder.h"
#include "common/train/run/runtime.h"
#include "common/train/run/sharding_choice.h"
#include "common/train/workload.h"

namespace trainmark {

// Only commands take a Job. They pass each component what it needs: the runtime, the workload or
// the run folder.
class Job {
 public:
  // Collective. Sets the runtime up, prints the banner, and creates the workload.
  Job(const Request& request, torch::Device device, Communicator& communicator, Journal& journal);

  // Builds the model. It must be called before anything that needs the model.
  absl::Status Allocate();

  // Collective. See Workload::LoadFrozenWeights.
  absl::Status LoadFrozenWeights();

  // Collective. Loads --weights, or else the workload's pretrained weights. If --weights were
  // trained with other model or input settings, `eval` and `predict` refuse them, and other
  // commands warn.
  absl::Status LoadInitialWeights();

  // Collective. Opens the workload's data, which may take long. Returns BadInput if the ranks find
  // different data.
  absl::StatusOr<OpenedData> OpenData(Splits splits);

  // Collective. Creates the run folder if needed and locks it, without changing the files in it.
  absl::Status ClaimRunFolder();

  // Collective. Writes the configuration and the environment to the run folder, and opens this
  // rank's log file. An attempt is one launch of a run, so each resume begins a new attempt.
  absl::Status BeginAttempt();

  const Request& request() const { return request_; }
  const Runtime& runtime() const { return runtime_; }
  const WorkloadContext& context() const { return context_; }
  const ShardingChoice& sharding() const { return sharding_; }
  Workload& workload() const { return *workload_; }
  const State& weights() const { return weights_; }
  // Empty until ClaimRunFolder has been called.
  const Path& run_folder() const { return folder_path_; }

 private:
  WorkloadContext CreateContext();
  WeightLayout ChooseWeightLayout() const;

  const Request request_;
  const Runtime runtime_;
  const ShardingChoice sharding_;
  const std::unique_ptr<ShardingGroups> groups_;  // Null without sharding.
  const WorkloadContext context_;
  std::unique_ptr<Workload> workload_;
  State weights_;
  Path frozen_from_;
  std::optional<RunFolder> folder_;  // Set only on rank 0.
  Path folder_path_;
  std::string id_;  // The value of DataCache::job.
};

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_TRAIN_RUN_JOB_H_
