#ifndef TRAINMARK_WORKLOADS_DLRM_EXCHANGE_H_
#define TRAINMARK_WORKLOADS_DLRM_EXCHANGE_H_

#include <cstdint>
#include <vector>

#include "common/distributed/communicator.h"
#include "torch/types.h"
#include "workloads/dlrm/plan.h"
#include "workloads/dlrm/shape.h"

namespace trainmark::dlrm {

// The three all-to-alls of sharded tables. A rank has N samples for all tables, and some pieces of
// tables for all R * N samples. P counts the pieces of all ranks in order, and O this rank's own.
// Each is collective, with the same N on all ranks.
class Exchange {
 public:
  Exchange(const Shape& shape, const Plan& plan, torch::Device device, Communicator& communicator);

  // From [N, columns] to [R * N, the columns of the own pieces, side by side].
  torch::Tensor SendIds(const torch::Tensor& ids) const;
  // From [R * N, O, width] to [P, N, width].
  torch::Tensor ReturnSums(const torch::Tensor& sums) const;
  // The way back.
  torch::Tensor SendGradients(const torch::Tensor& gradients) const;

 private:
  // Gives each rank its `counts` of the first dimension. Returns [R * N, own count, ...].
  torch::Tensor ToOwners(const torch::Tensor& items, const std::vector<int64_t>& counts) const;

  Communicator& communicator_;
  // For each rank.
  std::vector<int64_t> pieces_;
  std::vector<int64_t> columns_;
  torch::Tensor sent_columns_;  // Those of all pieces, in order.
};

}  // namespace trainmark::dlrm

#endif  // TRAINMARK_WORKLOADS_DLRM_EXCHANGE_H_
