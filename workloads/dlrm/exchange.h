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
// Each is collective, with the same N on all ranks, and goes on in the background until it is
// finished.
class Exchange {
 public:
  Exchange(const Shape& shape, const Plan& plan, torch::Device device, Communicator& communicator);

  // What the owners of pieces are being sent.
  struct Delivery {
    Communicator::Pending pending;
    torch::Tensor received;
  };

  // From [N, columns] to [R * N, the columns of the own pieces, side by side].
  Delivery SendIds(const torch::Tensor& ids) const;

  // From [P, N, width] to [R * N, O, width].
  Delivery SendGradients(const torch::Tensor& gradients) const;

  // Waits for either of those, and returns what has arrived.
  torch::Tensor Receive(const Delivery& delivery) const;

  // From [R * N, O, width] into `received`, a dense [P, N, width].
  Delivery ReturnSums(const torch::Tensor& sums, const torch::Tensor& received) const;
  void Finish(const Delivery& delivery) const { communicator_.Finish(delivery.pending); }

 private:
  // Gives each rank its `counts` of the first dimension.
  Delivery ToOwners(const torch::Tensor& items, const std::vector<int64_t>& counts) const;

  Communicator& communicator_;
  // For each rank.
  std::vector<int64_t> pieces_;
  std::vector<int64_t> columns_;
  torch::Tensor sent_columns_;  // Those of all pieces, in order.
};

}  // namespace trainmark::dlrm

#endif  // TRAINMARK_WORKLOADS_DLRM_EXCHANGE_H_
