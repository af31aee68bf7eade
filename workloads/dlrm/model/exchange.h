// The three all-to-alls of sharded embedding tables. Ids go to the ranks that own the rows, the
// bags' sums come back, and in the backward pass the sums' gradients go to the owners.
//
// R: ranks. N: samples per rank. P: the table pieces of all ranks, in rank order. O: this rank's
// own pieces. A rank needs all tables for its N samples, and looks up its O pieces for all R * N
// samples.

#ifndef TRAINMARK_WORKLOADS_DLRM_MODEL_EXCHANGE_H_
#define TRAINMARK_WORKLOADS_DLRM_MODEL_EXCHANGE_H_

#include <cstdint>
#include <map>
#include <utility>
#include <vector>

#include "common/distributed/collectives/communicator.h"
#include "torch/types.h"
#include "workloads/dlrm/model/plan.h"
#include "workloads/dlrm/model/shape.h"

namespace trainmark::dlrm {

// SendIds, SendGradients and ReturnSums are collectives, and need the same N on all ranks. They run
// asynchronously until ReceiveIds or Finish waits for them.
class Exchange {
 public:
  Exchange(const Shape& shape, const ShardingPlan& plan, torch::Device device,
           Communicator& communicator);

  // An all-to-all in flight, and the buffer that it fills.
  struct Transfer {
    PendingCollective pending;
    torch::Tensor received;
  };

  // Sends `ids`, [N, columns]. ReceiveIds returns [R * N, the id columns of this rank's pieces].
  Transfer SendIds(const torch::Tensor& ids) const;
  torch::Tensor ReceiveIds(const Transfer& transfer) const;

  // Sends each table's part of `gradients`, [N, tables, width], to the owners of its pieces. After
  // Finish, `received` is [R * N, O, width].
  Transfer SendGradients(torch::Tensor gradients);

  // Sends `sums`, [R * N, O, width]. After Finish, the result is in `received`, which must be a
  // contiguous [P, N, width].
  Transfer ReturnSums(const torch::Tensor& sums, const torch::Tensor& received) const;
  void Finish(const Transfer& transfer) const { communicator_.Wait(transfer.pending); }

 private:
  // Sends the next counts[r] * `item_size` elements of `items` to each rank r.
  Transfer ToOwners(const torch::Tensor& items, const std::vector<int64_t>& counts,
                    int64_t item_size, const torch::Tensor& received) const;

  // Returns the indices of the rows that SendGradients sends, in a matrix that has
  // `rows_per_sample` rows for each sample, of which the first are those of the tables. The result
  // is kept, and the eager step that precedes a graph's capture computes it.
  const torch::Tensor& SentRows(int64_t samples, int64_t rows_per_sample);

  Communicator& communicator_;
  // For each rank, the number of pieces that it owns and the number of their id columns.
  std::vector<int64_t> pieces_;
  std::vector<int64_t> columns_;
  torch::Tensor sent_columns_;  // The id columns of all P pieces, in order.
  torch::Tensor sent_tables_;   // The table of each of the P pieces.
  std::map<std::pair<int64_t, int64_t>, torch::Tensor> sent_rows_;  // The results of SentRows.
};

}  // namespace trainmark::dlrm

#endif  // TRAINMARK_WORKLOADS_DLRM_MODEL_EXCHANGE_H_
