// Fits the model to pretrained weights and to the classes of the data.

#ifndef TRAINMARK_WORKLOADS_RESNET_FINETUNE_H_
#define TRAINMARK_WORKLOADS_RESNET_FINETUNE_H_

#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "common/base/files.h"
#include "common/config/config.h"
#include "common/data/data_cache.h"
#include "common/train/context.h"

namespace trainmark::resnet {

// Implements WorkloadDefinition::adapt for the key `finetune`.
absl::StatusOr<std::vector<std::string>> AdaptForFinetuning(const Config& config,
                                                            const Purpose& purpose,
                                                            const DataCache& cache);

// Returns the names that a Hugging Face folder's config.json gives the outputs, or an empty list.
absl::StatusOr<std::vector<std::string>> PublishedClasses(const Path& weights);

}  // namespace trainmark::resnet

#endif  // TRAINMARK_WORKLOADS_RESNET_FINETUNE_H_
