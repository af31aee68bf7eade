// Fits the model to pretrained weights and to the categories of the data.

#ifndef TRAINMARK_WORKLOADS_MASKRCNN_FINETUNE_H_
#define TRAINMARK_WORKLOADS_MASKRCNN_FINETUNE_H_

#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "common/config/config.h"
#include "common/data/data_cache.h"
#include "common/train/context.h"

namespace trainmark::maskrcnn {

// Implements WorkloadDefinition::adapt for the key `finetune`.
absl::StatusOr<std::vector<std::string>> AdaptForFinetuning(const Config& config,
                                                            const Purpose& purpose,
                                                            const DataCache& cache);

}  // namespace trainmark::maskrcnn

#endif  // TRAINMARK_WORKLOADS_MASKRCNN_FINETUNE_H_
