// The device, process groups and log that one rank uses to run a command.

#ifndef TRAINMARK_COMMON_TRAIN_RUN_RUNTIME_H_
#define TRAINMARK_COMMON_TRAIN_RUN_RUNTIME_H_

#include <cstdint>
#include <memory>
#include <string>

#include "common/device/precision.pb.h"
#include "common/distributed/collectives/communicator.h"
#include "common/logging/journal.h"
#include "common/train/run/run.pb.h"
#include "torch/types.h"

namespace trainmark {

// Components take a Runtime, plus the few other things that they use, instead of the whole Job.
struct Runtime {
  // Collective. Also sets LibTorch up as the configuration says: threads, precision and fast paths.
  Runtime(RunConfig run_config, torch::Device own_device, Communicator& all_ranks, Journal& log);

  // Sets LibTorch up again. Call it after the process has used another runtime.
  void Activate() const;

  // The number of samples in one forward pass on one rank (the micro-batch size).
  int64_t samples_per_pass() const {
    return config.global_batch_size() /
           (communicator.shard().world_size * config.accumulation_steps());
  }

  const RunConfig config;
  const torch::Device device;
  // Read at startup, since a GPU that has failed can no longer be queried.
  const std::string device_name;
  const Precision::Value precision;  // Never `auto`.
  const int threads;
  const int loader_threads;
  Communicator& communicator;
  // A second process group over the same ranks, for collectives on another thread.
  const std::unique_ptr<Communicator> side_communicator;
  Journal& journal;
};

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_TRAIN_RUN_RUNTIME_H_
