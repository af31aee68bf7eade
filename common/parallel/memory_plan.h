// Estimates how much memory a model with ShardedWeights needs on each device, without allocating.

#ifndef TRAINMARK_COMMON_PARALLEL_MEMORY_PLAN_H_
#define TRAINMARK_COMMON_PARALLEL_MEMORY_PLAN_H_

#include <cstdint>
#include <string>
#include <vector>

#include "common/parallel/sharding.pb.h"

namespace trainmark {

// What a device computes at a time.
struct PassShape {
  int64_t samples = 1;
  int value_bytes = 4;  // The size of an activation or a gathered weight: 2 under autocast.
  bool has_backward = true;
  bool on_gpu = false;
  bool in_fp8 = false;
};

// A workload's description of its model. All but `activation_bytes` count parameters.
struct ModelSize {
  int64_t parameters() const;

  std::vector<int64_t> blocks;  // The matrices of each block.
  int64_t every_block = 0;      // The matrices that are added with ShardedWeights::kEveryBlock.
  int64_t replicated = 0;       // All other parameters.
  int optimizer_values = 2;     // How many fp32 values the optimizer keeps for each parameter.
  // Whether evaluation uses a second model, which is sharded too and gathered with GatherAll.
  bool has_average = false;
  double activation_bytes = 0;       // The peak in one pass.
  bool matrices_are_frozen = false;  // See ShardedWeights::Freeze.
};

// One device's memory, in bytes.
struct DeviceMemory {
  double model_state() const { return weights + gradients + optimizer + buffers; }
  double total() const { return model_state() + activations; }

  double weights = 0;  // In fp32, unless they are frozen.
  double gradients = 0;
  double optimizer = 0;  // Includes the moving average.
  double buffers = 0;    // Gathered or rounded weights, and whole gradients on their way to a sum.
  double activations = 0;
};

// `group_size` is the number of ranks that divide the state. It is ignored in the mode `none`.
DeviceMemory PlanMemory(const ModelSize& model, const PassShape& pass, Sharding::Mode mode,
                        int group_size);

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_PARALLEL_MEMORY_PLAN_H_
