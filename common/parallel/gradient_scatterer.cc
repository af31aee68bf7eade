#include "common/parallel/gradient_scatterer.h"

#include <cstdint>
#include <utility>

namespace trainmark {
namespace {

// Takes the gradient that backward left for `matrix`, and pads it to `rows` rows.
torch::Tensor TakeGradient(const ShardedMatrix& matrix, int64_t rows) {
  const torch::Tensor gradient = std::exchange(matrix.gradient_sink.mutable_grad(), {});
  if (!gradient.defined()) return matrix.slice.new_zeros({rows, matrix.columns()});
  if (rows == matrix.rows()) return gradient.contiguous();
  return torch::constant_pad_nd(gradient, {0, 0, 0, rows - matrix.rows()});
}

}  // namespace

GradientScatterer::GradientScatterer(std::span<const Stage> stages, const ShardingGroups& groups)
    : stages_(stages), groups_(groups) {
  for (const Stage& stage : stages) {
    std::vector<torch::Tensor>& totals = totals_.emplace_back();
    for (const ShardedMatrix& matrix : stage) {
      totals.push_back(matrix.slice.new_zeros({matrix.rows_per_rank, matrix.columns()}));
      matrix.slice.mutable_grad() = totals.back().narrow(0, 0, matrix.slice.size(0));
    }
  }
}

void GradientScatterer::Begin(Pass pass) {
  pass_ = pass;
  next_stage_ = std::ssize(stages_) - 1;
}

void GradientScatterer::SendAfter(int stage) {
  while (next_stage_ > stage) {
    Receive();
    Send(next_stage_--);
  }
}

void GradientScatterer::Finish() {
  SendAfter(-1);
  Receive();
  if (Communicator* across = groups_.across()) across->Wait(std::exchange(sums_across_groups_, {}));
}

void GradientScatterer::Send(int stage) {
  Communicator& group = groups_.within();
  for (auto next = totals_[stage].begin(); const ShardedMatrix& matrix : stages_[stage]) {
    const torch::Tensor& total = *next++;
    if (!matrix.slice.requires_grad()) continue;
    const Transfer& transfer = transfers_.emplace_back(
        Transfer{.sent = TakeGradient(matrix, matrix.rows_per_rank * group.shard().world_size),
                 .received = pass_.is_first ? total : torch::empty_like(total),
                 .total = total});
    scatters_.push_back(group.StartReduceScatter(transfer.sent, transfer.received));
  }
}

void GradientScatterer::Receive() {
  groups_.within().Wait(std::exchange(scatters_, {}));
  for (const Transfer& transfer : std::exchange(transfers_, {})) {
    if (!pass_.is_first) transfer.total.add_(transfer.received);
    if (pass_.is_last && groups_.across() != nullptr) {
      sums_across_groups_.push_back(groups_.across()->StartSum(transfer.total));
    }
  }
}

}  // namespace trainmark
