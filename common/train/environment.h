#ifndef TRAINMARK_COMMON_TRAIN_ENVIRONMENT_H_
#define TRAINMARK_COMMON_TRAIN_ENVIRONMENT_H_

#include "common/distributed/communicator.h"
#include "common/formats/json.h"
#include "torch/types.h"

namespace trainmark {

// Collective. What environment.json holds: the software, and each rank's machine and device.
Json DescribeEnvironment(torch::Device device, int threads, Communicator& communicator);

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_TRAIN_ENVIRONMENT_H_
