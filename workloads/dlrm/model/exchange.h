// The three all-to-alls of sharded embedding tables. Ids go to the ranks that own the rows, the
// bags' sums come back, and in the backward pass the sums' gradients go to the owners.
//
// R: ranks. N: samples per rank. P: the table pieces of all ranks, in rank order. O: this rank's
// own pieces. A rank needs all tables for its N samples, and looks up its O pieces for all R * N
// samples.

#ifndef TRAINMARK_WORKLOADS_DLRM_MODEL_EXCHANGE_H_
#define TRAINMARK_WORKLOADS_DLRM_MODEL_EXCHANGE_H_

#include <cstdint>
#include <vector>

#include "common/distributed/collectives/communicator.h"
#include "torch/types.h"
#include "workloads/dlrm/model/plan.h"
#include "workloads/dlrm/model/shape.h"

namespace trainmark::dlrm {

// SendIds, SendGradients and ReturnSums are collectives, and need the same N on all ranks. They run
// asynchronously until Receive or Finish waits for them.
class Exchange {
 public:
  Exchange(const Shape& shape, const ShardingPlan& plan, torch::Device device,
           Communicator& communicator);

  // An all-to-all in flight, and the buffer that it fills.
  struct Transfer {
    PendingCollective pending;
    torch::Tensor received;
  };

  // Sends `ids`, [N, columns]. Receive returns [R * N, the id columns of this rank's pieces].
  Transfer SendIds(const torch::Tensor& ids) const;

  // Sends `gradients`, [P, N, width]. Receive returns [R * N, O, width].
  Transfer SendGradients(const torch::Tensor& gradients) const;

  // Waits for a transfer from SendIds or SendGradients, and returns what arrived.
  torch::Tensor Receive(const Transfer& transfer) const;

  // Sends `sums`, [R * N, O, width]. After Finish, the result is in `received`, which must be a
  // contiguous [P, N, width].
  Transfer ReturnSums(const torch::Tensor& sums, const torch::Tensor& received) const;
  void Finish(const Transfer& transfer) const { communicator_.Wait(transfer.pending); }

 private:
  // Splits `items` along the first dimension, and sends counts[r] of them to rank r.
  Transfer ToOwners(const torch::Tensor& items, const std::vector<int64_t>& counts) const;

  Communicator& communicator_;
  // For each rank, the number of pieces that it owns and the number of their id columns.
  std::vector<int64_t> pieces_;
  std::vector<int64_t> columns_;
  torch::Tensor sent_columns_;  // The id columns of all P pieces, in order.
};

}  // namespace trainmark::dlrm

#endif  // TRAINMARK_WORKLOADS_DLRM_MODEL_EXCHANGE_H_
