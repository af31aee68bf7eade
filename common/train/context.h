// WorkloadContext, which a workload receives when it is created: the configuration, the device, the
// paths from the command line, the process group and the log.

#ifndef TRAINMARK_COMMON_TRAIN_CONTEXT_H_
#define TRAINMARK_COMMON_TRAIN_CONTEXT_H_

#include <cstdint>
#include <functional>

#include "common/base/files.h"
#include "common/config/config.h"
#include "common/data/data_cache.h"
#include "common/distributed/collectives/communicator.h"
#include "common/logging/journal.h"
#include "common/parallel/sharded_weights.h"
#include "common/train/run/run.pb.h"
#include "torch/types.h"

namespace trainmark {

// What the command will do with the workload. A workload branches on these flags, never on the
// command's name.
struct Purpose {
  bool computes_gradients = false;
  // Whether the run's result is trained weights, which are evaluated and checkpointed as the run
  // goes.
  bool produces_weights = false;
  // Whether only speed and numerical agreement are measured, so that the quality of the model's
  // output does not matter.
  bool only_measures = false;
};

// Everything that the context refers to outlives the workload.
struct WorkloadContext {
  // Get<YourConfig>() returns the workload's own keys, and Get<RunConfig>() returns the shared
  // keys.
  const Config& config;
  uint64_t seed;
  torch::Device device;
  Path data;  // Empty without --data.
  // The folder for prepared data.
  Path cache;
  Path out;  // Empty without --out.
  int loader_threads;
  Communicator& communicator;
  Journal& journal;
  Purpose purpose = {};
  // Returns the run folder. The path is empty before the run has begun, and for a command that has
  // no run folder.
  std::function<Path()> run_folder = {};
  // The number of samples in each batch that Workload::ComputeLosses receives (the micro-batch
  // size): global_batch_size / (ranks * accumulation_steps).
  int64_t samples_per_pass = 0;
  // The `allow` keys. All are true for a resumed run, whose input was accepted when the run began.
  AllowConfig allow = {};
  // Returns the `cache` folder as a DataCache, through which the ranks share the work of
  // Workload::OpenData.
  std::function<DataCache()> data_cache = {};
  // For the model's ShardedWeights. It follows from `distributed.sharding` and the precision.
  WeightLayout weight_layout = {};
};

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_TRAIN_CONTEXT_H_
