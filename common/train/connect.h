#ifndef TRAINMARK_COMMON_TRAIN_CONNECT_H_
#define TRAINMARK_COMMON_TRAIN_CONNECT_H_

#include <memory>

#include "absl/status/statusor.h"
#include "common/distributed/communicator.h"
#include "common/distributed/launch.h"
#include "common/train/run.pb.h"
#include "torch/types.h"

namespace trainmark {

// Joins the other ranks, as the configuration says.
absl::StatusOr<std::unique_ptr<Communicator>> Connect(const Rank& rank, torch::Device device,
                                                      const DistributedConfig& config);

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_TRAIN_CONNECT_H_
