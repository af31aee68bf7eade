// The orders in which DLRM's recipes visit their rows. None keeps an array of them.

#ifndef TRAINMARK_WORKLOADS_DLRM_DATA_ORDER_H_
#define TRAINMARK_WORKLOADS_DLRM_DATA_ORDER_H_

#include <cstdint>
#include <memory>

#include "common/samplers/sampler.h"

namespace trainmark::dlrm {

enum class Order {
  kRows,     // Shuffled anew for each seed and epoch.
  kBatches,  // The same for whole batches of neighbouring rows. A short last batch stays last.
  kStored,
};

std::shared_ptr<const Sampler> CreateSampler(Order order, int64_t size, uint64_t seed,
                                             int64_t batch_size);

}  // namespace trainmark::dlrm

#endif  // TRAINMARK_WORKLOADS_DLRM_DATA_ORDER_H_
