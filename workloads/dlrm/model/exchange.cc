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
  std::vector<int64_t> sent, tables;
  for (const std::vector<Piece>& pieces : plan.owned) {
    pieces_.push_back(std::ssize(pieces));
    int64_t& columns = columns_.emplace_back();
    for (const Piece& piece : pieces) {
      const Shape::Table& table = shape.tables[piece.table];
      for (int i = 0; i < table.ids; ++i) sent.push_back(table.first_column + i);
      columns += table.ids;
      tables.push_back(piece.table);
    }
  }
  sent_columns_ = torch::tensor(sent, torch::kLong).to(device);
  sent_tables_ = torch::tensor(tables, torch::kLong).to(device);
}

Exchange::Transfer Exchange::ToOwners(const torch::Tensor& items,
                                      const std::vector<int64_t>& counts, int64_t item_size,
                                      const torch::Tensor& received) const {
  const auto [rank, ranks] = communicator_.shard();
  return {communicator_.StartAllToAll(items.flatten(), Times(counts, item_size), received.flatten(),
                                      std::vector(ranks, counts[rank] * item_size)),
          received};
}

Exchange::Transfer Exchange::SendIds(const torch::Tensor& ids) const {
  const auto [rank, ranks] = communicator_.shard();
  return ToOwners(ids.t().index_select(0, sent_columns_), columns_, ids.size(0),
                  ids.new_empty({ranks, columns_[rank], ids.size(0)}));
}

torch::Tensor Exchange::ReceiveIds(const Transfer& transfer) const {
  Finish(transfer);
  return transfer.received.transpose(1, 2).contiguous().flatten(0, 1);
}

// Each owner's rows are ordered by sample and then by piece, which is how its update reads them.
const torch::Tensor& Exchange::SentRows(int64_t samples, int64_t rows_per_sample) {
  torch::Tensor& rows = sent_rows_[{samples, rows_per_sample}];
  if (rows.defined()) return rows;
  const torch::Tensor first_rows =
      rows_per_sample * torch::arange(samples, sent_tables_.options()).unsqueeze(1);
  std::vector<torch::Tensor> of_owners;
  for (const torch::Tensor& tables : sent_tables_.split_with_sizes(pieces_))
    of_owners.push_back((first_rows + tables).flatten());
  return rows = torch::cat(of_owners);
}

Exchange::Transfer Exchange::SendGradients(torch::Tensor gradients) {
  const auto [rank, ranks] = communicator_.shard();
  const int64_t samples = gradients.size(0);
  const int64_t width = gradients.size(2);
  // The gradients are usually a slice of those of all the interaction's vectors. Flattening them
  // would make a copy.
  if (!gradients[0].is_contiguous() || gradients.stride(0) % width != 0)
    gradients = gradients.clone(torch::MemoryFormat::Contiguous);
  const int64_t rows_per_sample = gradients.stride(0) / width;
  const torch::Tensor rows =
      gradients.as_strided({(samples - 1) * rows_per_sample + kTables, width}, {width, 1});
  return ToOwners(rows.index_select(0, SentRows(samples, rows_per_sample)), pieces_,
                  samples * width, gradients.new_empty({ranks * samples, pieces_[rank], width}));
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
