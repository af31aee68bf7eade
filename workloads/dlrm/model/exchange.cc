#include "workloads/dlrm/model/exchange.h"

namespace trainmark::dlrm {
namespace {

std::vector<int64_t> Times(std::vector<int64_t> counts, int64_t factor) {
  for (int64_t& count : counts) count *= factor;
  return counts;
}

}  // namespace

Exchange::Exchange(const Shape& shape, const ShardingPlan& plan, torch::Device device,
                   Communicator& communicator)
    : communicator_(communicator) {
  std::vector<int64_t> sent;
  for (const std::vector<Piece>& pieces : plan.owned) {
    pieces_.push_back(std::ssize(pieces));
    int64_t& columns = columns_.emplace_back();
    for (const Piece& piece : pieces) {
      const Shape::Table& table = shape.tables[piece.table];
      for (int i = 0; i < table.ids; ++i) sent.push_back(table.first_column + i);
      columns += table.ids;
    }
  }
  sent_columns_ = torch::tensor(sent, torch::kLong).to(device);
}

Exchange::Transfer Exchange::ToOwners(const torch::Tensor& items,
                                      const std::vector<int64_t>& counts) const {
  const auto [rank, ranks] = communicator_.shard();
  const int64_t item_size = items.numel() / items.size(0);
  std::vector<int64_t> shape = items.sizes().vec();
  shape[0] = counts[rank];
  shape.insert(shape.begin(), ranks);
  const torch::Tensor received = items.new_empty(shape);
  return {
      communicator_.StartAllToAll(items.contiguous().flatten(), Times(counts, item_size),
                                  received.flatten(), std::vector(ranks, counts[rank] * item_size)),
      received};
}

torch::Tensor Exchange::Receive(const Transfer& transfer) const {
  Finish(transfer);
  return transfer.received.transpose(1, 2).contiguous().flatten(0, 1);
}

Exchange::Transfer Exchange::SendIds(const torch::Tensor& ids) const {
  return ToOwners(ids.t().index_select(0, sent_columns_), columns_);
}

Exchange::Transfer Exchange::SendGradients(const torch::Tensor& gradients) const {
  return ToOwners(gradients, pieces_);
}

Exchange::Transfer Exchange::ReturnSums(const torch::Tensor& sums,
                                        const torch::Tensor& received) const {
  const auto [rank, ranks] = communicator_.shard();
  const int64_t samples = sums.size(0) / ranks;
  const int64_t item_size = samples * sums.size(2);
  const torch::Tensor sent = sums.unflatten(0, {ranks, samples}).transpose(1, 2).contiguous();
  return {communicator_.StartAllToAll(sent.flatten(), std::vector(ranks, pieces_[rank] * item_size),
                                      received.flatten(), Times(pieces_, item_size)),
          received};
}

}  // namespace trainmark::dlrm
