// Measures the bandwidth of collectives between the ranks.

#ifndef TRAINMARK_COMMON_DISTRIBUTED_COLLECTIVES_BANDWIDTH_H_
#define TRAINMARK_COMMON_DISTRIBUTED_COLLECTIVES_BANDWIDTH_H_

#include <cstdint>

#include "common/distributed/collectives/communicator.h"
#include "torch/types.h"

namespace trainmark {

// In bytes per second: the bytes that each rank must send for a collective, divided by the median
// time of the slowest rank. This is NCCL's "bus bandwidth", which can be compared with a link's
// rate at any number of ranks.
struct Bandwidth {
  double all_reduce;
  double all_to_all;
};

// Collective, for two or more ranks. Each rank contributes a tensor of about `bytes` on `device`.
Bandwidth MeasureBandwidth(Communicator& communicator, torch::Device device, int64_t bytes);

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_DISTRIBUTED_COLLECTIVES_BANDWIDTH_H_
