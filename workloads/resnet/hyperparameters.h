#ifndef TRAINMARK_WORKLOADS_RESNET_HYPERPARAMETERS_H_
#define TRAINMARK_WORKLOADS_RESNET_HYPERPARAMETERS_H_

#include <cstdint>
#include <vector>

#include "common/logging/mllog.h"
#include "common/lr/schedule.h"
#include "common/optim/momentum_optimizer.pb.h"

namespace trainmark::resnet {

// The recipe under the names that MLPerf's checker asks of ResNet. `norm_span` is the number of
// samples that batch norm sees at once.
std::vector<MllogEvent> MllogHyperparameters(const MomentumOptimizerConfig& optimizer,
                                             const Schedule& schedule, int64_t norm_span);

}  // namespace trainmark::resnet

#endif  // TRAINMARK_WORKLOADS_RESNET_HYPERPARAMETERS_H_
