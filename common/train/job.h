#ifndef TRAINMARK_COMMON_TRAIN_JOB_H_
#define TRAINMARK_COMMON_TRAIN_JOB_H_

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "common/base/files.h"
#include "common/checkpoint/state.h"
#include "common/config/config.h"
#include "common/data/batch.h"
#include "common/data/dataset.h"
#include "common/data/loader.h"
#include "common/device/fast_path.h"
#include "common/distributed/communicator.h"
#include "common/formats/json.h"
#include "common/logging/journal.h"
#include "common/optim/precision.pb.h"
#include "common/samplers/distributed_sampler.h"
#include "common/train/arguments.h"
#include "common/train/run.pb.h"
#include "common/train/run_folder.h"
#include "common/train/workload.h"
#include "torch/types.h"

namespace trainmark {

// What was asked for, checked and the same for all ranks.
struct Request {
  const WorkloadDefinition& definition;
  const Arguments& arguments;
  const Config& config;
  int64_t start_ms;         // When the program began.
  Json qualification = {};  // For the summary. Null unless the fast paths had to qualify.
};

struct OpenedData : Data {
  std::string Digest() const;  // Of the fingerprint.

  // Both are of the splits that it has.
  std::string fingerprint;
  std::string content_digest;
};

// One rank's means of carrying out a command.
class Job {
 public:
  // Collective. Sets LibTorch up as the configuration says, and creates the workload.
  Job(const Request& request, torch::Device device, Communicator& communicator, Journal& journal);

  // Builds the model. It comes before all that needs one.
  absl::Status Allocate();

  // Collective. Loads --weights, if they were given. Evaluation and prediction refuse those that
  // were trained for another model or input, and training says so.
  absl::Status LoadInitialWeights();

  // Collective. Claiming changes nothing that the folder holds; beginning does.
  absl::Status ClaimRunFolder();
  absl::Status BeginAttempt();

  // Collective. It may take long, and is bad input if the ranks find different data.
  absl::StatusOr<OpenedData> OpenData(Splits splits);

  DistributedSampler TrainingOrder(const Dataset& dataset) const;
  // Starts reading the training batches of steps [first_step, end_step).
  Loader LoadTraining(const Dataset& dataset, int64_t first_step, int64_t end_step) const;
  // Starts reading each sample once.
  Loader LoadValidation(const Dataset& dataset) const;
  DistributedSampler ValidationOrder(int64_t samples) const;
  // Loader::Next, under the eye of the watchdog.
  absl::StatusOr<Batch> NextBatch(Loader& loader) const;

  // Made-up samples of one group, on the device. Each `number` gives others, and of the next group.
  Batch GenerateBatch(int64_t size, int64_t number = 0) const;
  // The same, once in each shape that the workload's batches have.
  std::vector<Batch> GenerateEachShape(int64_t size) const;

  // Collective. Gives every rank the leader's buffers, such as batch norm's statistics.
  void BroadcastBuffers();

  const Request& request() const { return request_; }
  const RunConfig& config() const { return config_; }
  torch::Device device() const { return device_; }
  // Read at the start, since a GPU that has failed answers no more.
  const std::string& device_name() const { return device_name_; }
  Precision::Value precision() const { return precision_; }
  std::vector<std::string> fast_paths() const { return FastPathsInUse(device_); }
  int threads() const { return threads_; }
  Communicator& communicator() const { return communicator_; }
  // For collectives on another thread.
  Communicator& side() const { return *side_; }
  Journal& journal() const { return journal_; }
  Workload& workload() const { return *workload_; }
  const State& weights() const { return weights_; }
  // Empty until it has been claimed.
  const Path& run_folder() const { return folder_path_; }

 private:
  Loader::Options LoaderOptions(int64_t first_step, int64_t end_step) const;

  const Request request_;
  const RunConfig config_;
  const torch::Device device_;
  const std::string device_name_;
  const Precision::Value precision_;
  const int threads_;
  const int loader_threads_;
  Communicator& communicator_;
  const std::unique_ptr<Communicator> side_;
  Journal& journal_;
  std::unique_ptr<Workload> workload_;
  State weights_;
  std::optional<RunFolder> folder_;  // Only the leader has it.
  Path folder_path_;
  std::string id_;  // For DataCache::job.
};

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_TRAIN_JOB_H_
