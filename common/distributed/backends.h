// The libraries that carry collectives, behind c10d's one interface.

#ifndef TRAINMARK_COMMON_DISTRIBUTED_BACKENDS_H_
#define TRAINMARK_COMMON_DISTRIBUTED_BACKENDS_H_

#include <chrono>
#include <string>

#include "common/distributed/rendezvous.h"
#include "torch/csrc/distributed/c10d/Backend.hpp"

namespace trainmark {

// Each waits for the other ranks, and throws if they do not come. `group` tells apart the groups of
// one job. Gloo listens at the meeting's address, or on the interfaces in GLOO_SOCKET_IFNAME.
c10::intrusive_ptr<c10d::Backend> ConnectGloo(const Meeting& meeting, const std::string& group,
                                              std::chrono::milliseconds timeout);
// Null in a build without CUDA.
c10::intrusive_ptr<c10d::Backend> ConnectNccl(const Meeting& meeting, const std::string& group,
                                              std::chrono::milliseconds timeout);

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_DISTRIBUTED_BACKENDS_H_
