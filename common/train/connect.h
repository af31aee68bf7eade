#ifndef TRAINMARK_COMMON_TRAIN_CONNECT_H_
#define TRAINMARK_COMMON_TRAIN_CONNECT_H_

#include <chrono>
#include <memory>

#include "absl/status/statusor.h"
#include "common/config/config.h"
#include "common/distributed/communicator.h"
#include "common/distributed/rendezvous.h"
#include "common/train/job.h"
#include "common/train/run.pb.h"
#include "torch/types.h"

namespace trainmark {

std::chrono::milliseconds Timeout(const DistributedConfig& config);

// Joins the other ranks, as the configuration says. `watchdog` may be null. The result takes only
// the host's tensors until its UseDevice is called.
absl::StatusOr<std::unique_ptr<Communicator>> Connect(const Meeting& meeting, torch::Device device,
                                                      const DistributedConfig& config,
                                                      Watchdog* watchdog);

// Collective. Returns the configuration, with the leader's seed if each rank has drawn its own, and
// with the set of fast paths that the leader was given. It is bad input if the ranks differ in more
// than their paths and threads.
absl::StatusOr<Config> AgreeOnRequest(const Request& request, torch::Device device,
                                      Communicator& communicator);

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_TRAIN_CONNECT_H_
