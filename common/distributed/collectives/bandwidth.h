// Measures the bandwidth of collectives as nccl-tests does, and checks the data that they deliver.

#ifndef TRAINMARK_COMMON_DISTRIBUTED_COLLECTIVES_BANDWIDTH_H_
#define TRAINMARK_COMMON_DISTRIBUTED_COLLECTIVES_BANDWIDTH_H_

#include <array>
#include <cstdint>
#include <functional>
#include <vector>

#include "common/distributed/collectives/communicator.h"
#include "torch/types.h"

namespace trainmark {

enum class Collective { kAllReduce, kAllGather, kReduceScatter, kAllToAll };

inline constexpr std::array kCollectives = {Collective::kAllReduce, Collective::kAllGather,
                                            Collective::kReduceScatter, Collective::kAllToAll};

// Returns a name such as "all_reduce".
const char* CollectiveName(Collective collective);

// The result of a few runs of one collective at one size. It is the same on all ranks.
struct Transfer {
  int64_t bytes = 0;   // The size of the whole tensor, before it is scattered or once gathered.
  double seconds = 0;  // The median over the runs of the slowest rank's time.
  // NCCL's bus bandwidth, in bytes per second: the bytes that each rank must send, divided by
  // `seconds`. It can be compared with a link's rate at any number of ranks.
  double bus_bandwidth = 0;
  int64_t wrong = 0;  // The most wrong elements that one rank received, over all runs.
};

// Collective, for two or more ranks. Measures sizes from 1 KiB to `max_bytes`, each four times the
// one before. It stops early at a size that takes over half a second.
std::vector<Transfer> SweepSizes(Collective collective, Communicator& communicator,
                                 torch::Device device, int64_t max_bytes);

// Called within the timed part of each run, with the seconds so far and the received tensor. If the
// data is checked in a separate run, it is also called for that, with 0 seconds.
using TransferFault = std::function<void(double seconds, const torch::Tensor& received)>;

// Collective, for exactly two ranks. Each sends the other `bytes`, both at once. Over a link that
// is too slow for that to end soon, it measures a smaller size. `fault` is for drills, and may be
// null.
Transfer MeasureLink(Communicator& pair, torch::Device device, int64_t bytes,
                     const TransferFault& fault);

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_DISTRIBUTED_COLLECTIVES_BANDWIDTH_H_
