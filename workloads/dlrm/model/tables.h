// DLRM's 26 embedding tables, replicated or sharded as a ShardingPlan says. N: samples per rank.

#ifndef TRAINMARK_WORKLOADS_DLRM_MODEL_TABLES_H_
#define TRAINMARK_WORKLOADS_DLRM_MODEL_TABLES_H_

#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/functional/function_ref.h"
#include "common/checkpoint/state.h"
#include "common/distributed/collectives/communicator.h"
#include "torch/types.h"
#include "workloads/dlrm/config.pb.h"
#include "workloads/dlrm/kernels/embedding.h"
#include "workloads/dlrm/model/exchange.h"
#include "workloads/dlrm/model/names.h"
#include "workloads/dlrm/model/plan.h"
#include "workloads/dlrm/model/shape.h"

namespace trainmark::dlrm {

// A rank stores its tables in two matrices. replicated() holds the replicated tables, and is an
// ordinary parameter with a dense gradient. owned() holds the rank's pieces of the sharded tables.
// Its gradient is sparse: the backward pass records the ids and the gradients of their bags' sums,
// and the optimizer fetches them with Gradient().
class Tables {
 public:
  struct SparseGradient {
    Lookup lookup;
    torch::Tensor sums_gradient;
  };

  // A row's initial values depend only on the seed, its table and its row number, not on the plan.
  Tables(const ModelConfig& config, ShardingPlan plan, uint64_t seed, torch::Device device,
         Communicator& communicator);
  Tables(const Tables&) = delete;
  Tables& operator=(const Tables&) = delete;

  // Looks up `ids`, int32 [N, columns], and returns the bags' sums, [N, 26, width], in the autocast
  // dtype. Forward and backward are both collectives, and need the same N on all ranks.
  //
  // `overlapped_work` is called while the sums are in flight between the ranks. Likewise, its
  // backward pass runs while the sums' gradients are in flight.
  torch::Tensor Embed(const torch::Tensor& ids, absl::FunctionRef<void()> overlapped_work = [] {});

  const torch::Tensor& replicated() const { return replicated_; }
  const torch::Tensor& owned() const { return owned_; }

  // Returns the gradient of owned() from all backward passes since ClearGradient. There must have
  // been at least one.
  SparseGradient Gradient();
  void ClearGradient() { gradients_.clear(); }

  // Adds 26 named tables to `state`, as views of two matrices that have the shapes of replicated()
  // and owned(). `suffix` is appended to each name.
  void AddTo(State& state, const torch::Tensor& replicated, const torch::Tensor& owned,
             std::string_view suffix = "") const;

 private:
  torch::Tensor EmbedOnOneRank(const torch::Tensor& ids, torch::Dtype type);
  torch::Tensor EmbedSharded(const torch::Tensor& ids, torch::Dtype type,
                             absl::FunctionRef<void()> overlapped_work);
  torch::Tensor EmbedReplicated(const torch::Tensor& ids, torch::Dtype type) const;

  const Shape shape_;
  const WeightNames names_;
  const ShardingPlan plan_;
  const Shard shard_;
  Exchange exchange_;
  Bags replicated_bags_;
  Bags owned_bags_;
  double owned_share_ = 0;  // See Lookup.
  torch::Tensor replicated_;
  torch::Tensor owned_;
  // A scalar that stands in for `owned_` in autograd, which would otherwise need a dense gradient.
  torch::Tensor autograd_anchor_;
  // The table of each piece: first the pieces of all ranks, and then the replicated tables.
  torch::Tensor table_of_piece_;
  torch::Tensor pieces_of_table_;  // The same mapping as a one-hot matrix, [26, pieces].
  std::vector<SparseGradient> gradients_;
  // Gradients whose all-to-all has not been waited for yet.
  std::vector<std::pair<Lookup, Exchange::Transfer>> pending_gradients_;
};

}  // namespace trainmark::dlrm

#endif  // TRAINMARK_WORKLOADS_DLRM_MODEL_TABLES_H_
