// Creates a rank's process group, and checks that all ranks were started with the same request.

#ifndef TRAINMARK_COMMON_TRAIN_RUN_CONNECT_H_
#define TRAINMARK_COMMON_TRAIN_RUN_CONNECT_H_

#include <chrono>
#include <memory>

#include "absl/status/statusor.h"
#include "common/config/config.h"
#include "common/distributed/collectives/communicator.h"
#include "common/distributed/launch/rendezvous.h"
#include "common/train/run/job.h"
#include "common/train/run/run.pb.h"
#include "torch/types.h"

namespace trainmark {

// Returns distributed.timeout_seconds as a duration.
std::chrono::milliseconds Timeout(const DistributedConfig& config);

// Connects to the other ranks with the configured backend. `watchdog` may be null. The communicator
// accepts only host tensors until its UseDevice is called.
absl::StatusOr<std::unique_ptr<Communicator>> Connect(const Rendezvous& rendezvous,
                                                      torch::Device device,
                                                      const DistributedConfig& config,
                                                      Watchdog* watchdog);

// Collective. Returns the request's configuration with rank 0's list of qualified fast paths, and
// with rank 0's seed unless --seed was given. Returns BadInput if the ranks' flags or
// configurations differ in more than their paths, thread counts and loader settings.
absl::StatusOr<Config> AgreeOnRequest(const Request& request, torch::Device device,
                                      Communicator& communicator);

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_TRAIN_RUN_CONNECT_H_
