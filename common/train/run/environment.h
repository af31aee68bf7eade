// Describes the software and hardware that a run used.

#ifndef TRAINMARK_COMMON_TRAIN_RUN_ENVIRONMENT_H_
#define TRAINMARK_COMMON_TRAIN_RUN_ENVIRONMENT_H_

#include "common/distributed/collectives/communicator.h"
#include "common/formats/json.h"
#include "torch/types.h"

namespace trainmark {

// Collective. Returns the contents of environment.json: the software versions, and each rank's
// machine and device.
Json DescribeEnvironment(torch::Device device, int threads, Communicator& communicator);

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_TRAIN_RUN_ENVIRONMENT_H_
