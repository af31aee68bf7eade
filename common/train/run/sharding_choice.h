// Chooses how a model's state is divided among the ranks, from an estimate of the memory that each
// choice needs, and refuses a run that cannot fit.
//
//   const ShardingChoice plan = ChooseSharding(request, DescribeDevices(request, device,
//   communicator)); journal.Say(plan.Describe());

#ifndef TRAINMARK_COMMON_TRAIN_RUN_SHARDING_CHOICE_H_
#define TRAINMARK_COMMON_TRAIN_RUN_SHARDING_CHOICE_H_

#include <string>

#include "absl/status/status.h"
#include "common/distributed/collectives/communicator.h"
#include "common/formats/json.h"
#include "common/parallel/memory_plan.h"
#include "common/parallel/sharding.pb.h"
#include "common/train/run/request.h"
#include "torch/types.h"

namespace trainmark {

// The devices of a job, as far as memory depends on them.
struct Devices {
  int ranks = 1;
  int ranks_per_host =
      1;  // Equal to `ranks`, unless the hosts have equal runs of consecutive ranks.
  bool are_gpus = false;
  double bytes = 0;  // The smallest device's memory. The ranks on a CPU share their host's.
};

// Collective. Describes the devices of this job, without creating a CUDA context.
Devices DescribeDevices(const Request& request, torch::Device device, Communicator& communicator);

// Describes a job of --nproc ranks that has not been started. Its devices are like `device`, or
// GPUs if distributed.device_gigabytes is set. A host is taken to have up to eight GPUs.
Devices ImagineDevices(const Request& request, torch::Device device);

struct ShardingChoice {
  double needed_bytes() const { return memory.total() + save_copy_bytes; }
  bool fits() const { return needed_bytes() <= usable_bytes; }

  // Returns text such as "none" or "full among 8 ranks".
  std::string ToText() const;
  // Returns two lines for the banner.
  std::string Describe() const;
  // Returns the field `memory` of `plan` and of summary.json.
  Json ToJson() const;

  Sharding::Mode mode = Sharding::none;
  int group_size = 1;
  int64_t parameters = 0;
  DeviceMemory memory = {};
  // On a CPU, a rank's share of the copy that a checkpoint is written from in the background.
  double save_copy_bytes = 0;
  double usable_bytes = 0;
};

// Returns the first plan that fits among those that the configuration leaves open, or else the
// smallest. For a workload without a `model_size`, it is the default ShardingChoice.
ShardingChoice ChooseSharding(const Request& request, const Devices& devices);

// Returns bad input if no plan fits. The message names settings with which one would.
absl::Status CheckModelFits(const Request& request, const Devices& devices);

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_TRAIN_RUN_SHARDING_CHOICE_H_
