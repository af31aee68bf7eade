// Creates the c10d backends, Gloo and NCCL, that carry a Communicator's collectives.

#ifndef TRAINMARK_COMMON_DISTRIBUTED_COLLECTIVES_BACKENDS_H_
#define TRAINMARK_COMMON_DISTRIBUTED_COLLECTIVES_BACKENDS_H_

#include <chrono>
#include <string>

#include "common/distributed/launch/rendezvous.h"
#include "torch/csrc/distributed/c10d/Backend.hpp"

namespace trainmark {

// Both functions wait for the other ranks, and throw if those do not connect within `timeout`.
// `group` must differ between the process groups of one job.
//
// Gloo listens at the rendezvous's address, or on the interfaces in GLOO_SOCKET_IFNAME.
c10::intrusive_ptr<c10d::Backend> ConnectGloo(const Rendezvous& rendezvous,
                                              const std::string& group,
                                              std::chrono::milliseconds timeout);
// Returns null in a build without CUDA.
c10::intrusive_ptr<c10d::Backend> ConnectNccl(const Rendezvous& rendezvous,
                                              const std::string& group,
                                              std::chrono::milliseconds timeout);

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_DISTRIBUTED_COLLECTIVES_BACKENDS_H_
