// The orders in which DLRM visits its rows. No sampler stores a permutation, since there may be
// billions of rows.

#ifndef TRAINMARK_WORKLOADS_DLRM_DATA_ORDER_H_
#define TRAINMARK_WORKLOADS_DLRM_DATA_ORDER_H_

#include <cstdint>
#include <memory>

#include "common/samplers/sampler.h"

namespace trainmark::dlrm {

enum class Order {
  kRows,     // Rows are shuffled for each seed and epoch.
  kBatches,  // Batches of consecutive rows are shuffled. A short last batch stays last.
  kStored,   // Rows are read in the order in which they are stored.
};

std::shared_ptr<const Sampler> CreateSampler(Order order, int64_t size, uint64_t seed,
                                             int64_t batch_size);

}  // namespace trainmark::dlrm

#endif  // TRAINMARK_WORKLOADS_DLRM_DATA_ORDER_H_
