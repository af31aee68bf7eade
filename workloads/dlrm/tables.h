#ifndef TRAINMARK_WORKLOADS_DLRM_TABLES_H_
#define TRAINMARK_WORKLOADS_DLRM_TABLES_H_

#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/functional/function_ref.h"
#include "common/checkpoint/state.h"
#include "common/distributed/communicator.h"
#include "torch/types.h"
#include "workloads/dlrm/config.pb.h"
#include "workloads/dlrm/exchange.h"
#include "workloads/dlrm/kernels/embedding.h"
#include "workloads/dlrm/names.h"
#include "workloads/dlrm/plan.h"
#include "workloads/dlrm/shape.h"

namespace trainmark::dlrm {

// The 26 embedding tables, of which a rank has two matrices: one with the replicated tables, which
// is an ordinary parameter, and one with its own pieces of the others. Backward leaves the gradient
// of the second as ids and the gradients of their sums, for the optimizer to take.
class Tables {
 public:
  struct SparseGradient {
    Lookup lookup;
    torch::Tensor of_sums;
  };

  // A row's first values depend only on the seed, its table and its number.
  Tables(const ModelConfig& config, Plan plan, uint64_t seed, torch::Device device,
         Communicator& communicator);
  Tables(const Tables&) = delete;
  Tables& operator=(const Tables&) = delete;

  // Collective, as its backward is, with the same N on all ranks. From int32 [N, columns] to the
  // sums [N, 26, width], in autocast's type. It calls `meanwhile` while the sums travel between the
  // ranks. In backward, their gradients then travel while that of `meanwhile` runs.
  torch::Tensor Embed(const torch::Tensor& ids, absl::FunctionRef<void()> meanwhile = [] {});

  const torch::Tensor& replicated() const { return replicated_; }
  const torch::Tensor& owned() const { return owned_; }

  // That of `owned`, from all backward passes since it was last cleared. There must have been one.
  SparseGradient Gradient();
  void ClearGradient() { gradients_.clear(); }

  // Adds two matrices of the shapes of those two as 26 tables, with `suffix` after each name.
  void AddTo(State& state, const torch::Tensor& replicated, const torch::Tensor& owned,
             std::string_view suffix = "") const;

 private:
  torch::Tensor EmbedAlone(const torch::Tensor& ids, torch::Dtype type);
  torch::Tensor EmbedSharded(const torch::Tensor& ids, torch::Dtype type,
                             absl::FunctionRef<void()> meanwhile);
  torch::Tensor EmbedReplicated(const torch::Tensor& ids, torch::Dtype type) const;

  const Shape shape_;
  const Names names_;
  const Plan plan_;
  const Shard shard_;
  const Exchange exchange_;
  Bags replicated_bags_;
  Bags owned_bags_;
  double owned_share_ = 0;  // See Lookup.
  torch::Tensor replicated_;
  torch::Tensor owned_;
  // It stands in for `owned_` in autograd, which would want a gradient of that shape.
  torch::Tensor anchor_;
  torch::Tensor table_of_piece_;   // For the pieces of all ranks, and then the replicated ones.
  torch::Tensor pieces_of_table_;  // The same as a matrix of 0 and 1: [26, pieces].
  std::vector<SparseGradient> gradients_;
  std::vector<std::pair<Lookup, Exchange::Delivery>> arriving_;  // More of those.
};

}  // namespace trainmark::dlrm

#endif  // TRAINMARK_WORKLOADS_DLRM_TABLES_H_
