#ifndef TRAINMARK_COMMON_DISTRIBUTED_BANDWIDTH_H_
#define TRAINMARK_COMMON_DISTRIBUTED_BANDWIDTH_H_

#include <cstdint>

#include "common/distributed/communicator.h"
#include "torch/types.h"

namespace trainmark {

// The bytes that a rank must send for a collective, over the median time that the slowest rank
// takes. That is NCCL's "bus bandwidth", which compares with a link's rate at any number of ranks.
struct Bandwidth {
  double all_reduce;
  double all_to_all;
};

// Collective, for two ranks or more. Each brings a tensor of about `bytes` on its device.
Bandwidth MeasureBandwidth(Communicator& communicator, torch::Device device, int64_t bytes);

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_DISTRIBUTED_BANDWIDTH_H_
