#include "workloads/dlrm/model/tables.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "absl/strings/str_cat.h"
#include "common/kernels/launch.h"
#include "common/nn/initialize.h"
#include "workloads/dlrm/model/with_backward.h"

namespace trainmark::dlrm {

static_assert(kTables <= Bags::kCapacity);

Tables::Tables(const ModelConfig& config, ShardingPlan plan, uint64_t seed, torch::Device device,
               Communicator& communicator)
    : shape_(config),
      names_(config),
      plan_(std::move(plan)),
      shard_(communicator.shard()),
      exchange_(shape_, plan_, device, communicator),
      autograd_anchor_(torch::zeros({}, device).requires_grad_()) {
  // The replicated bags refer to the columns of a batch's ids. The owned bags refer to the columns
  // that this rank receives, which are only those of its own pieces.
  for (const auto& [table, first_row, rows] : plan_.replicated) {
    replicated_bags_.Add(shape_.tables[table].first_column, shape_.tables[table].ids, first_row,
                         rows);
  }
  for (const auto& [table, first_row, rows] : plan_.owned[shard_.rank]) {
    owned_bags_.Add(owned_bags_.ids, shape_.tables[table].ids, first_row, rows);
    owned_share_ += 1.0 * shape_.tables[table].ids * rows / shape_.tables[table].rows;
  }
  owned_share_ /= std::max(owned_bags_.ids, 1);
  const auto create = [&](const std::vector<Piece>& pieces, const Bags& bags) {
    torch::Tensor matrix = torch::empty({bags.rows, shape_.width}, device);
    for (const Bag* bag = bags.at; const Piece& piece : pieces) {
      FillUniform(matrix.narrow(0, bag++->first_row, piece.rows),
                  1 / std::sqrt(shape_.tables[piece.table].rows), seed,
                  absl::StrCat("table ", piece.table), piece.first_row);
    }
    return matrix;
  };
  replicated_ = create(plan_.replicated, replicated_bags_).requires_grad_();
  owned_ = create(plan_.owned[shard_.rank], owned_bags_);

  std::vector<int64_t> tables;
  for (const std::vector<Piece>& pieces : plan_.owned) {
    for (const Piece& piece : pieces) tables.push_back(piece.table);
  }
  for (const Piece& piece : plan_.replicated) tables.push_back(piece.table);
  table_of_piece_ = torch::tensor(tables, device);
  pieces_of_table_ =
      (torch::arange(kTables, device).unsqueeze(1) == table_of_piece_).to(torch::kFloat);
}

torch::Tensor Tables::Embed(const torch::Tensor& ids, absl::FunctionRef<void()> overlapped_work) {
  const torch::Dtype type = AutocastType(ids.device());
  if (shard_.world_size > 1 && replicated_bags_.count < kTables)
    return EmbedSharded(ids, type, overlapped_work);
  overlapped_work();
  return shard_.world_size == 1 ? EmbedOnOneRank(ids, type) : EmbedReplicated(ids, type);
}

torch::Tensor Tables::EmbedOnOneRank(const torch::Tensor& ids, torch::Dtype type) {
  const Lookup lookup = {owned_bags_, ids};
  return WithBackward(
      autograd_anchor_, [&] { return SumBags(lookup, owned_, type); },
      [this, lookup](const torch::Tensor& gradient) {
        gradients_.push_back({lookup, gradient});
        return torch::Tensor();
      });
}

torch::Tensor Tables::EmbedSharded(const torch::Tensor& ids, torch::Dtype type,
                                   absl::FunctionRef<void()> overlapped_work) {
  const int64_t copies = replicated_bags_.count;
  const int64_t sharded = table_of_piece_.size(0) - copies;
  const Exchange::Transfer own_ids = exchange_.SendIds(ids);
  const torch::Tensor replicated = copies > 0 ? EmbedReplicated(ids, type) : autograd_anchor_;
  const Lookup lookup = {owned_bags_, exchange_.ReceiveIds(own_ids), owned_share_};
  const torch::Tensor pieces =
      owned_.new_empty({sharded + copies, ids.size(0), shape_.width}, type);
  const Exchange::Transfer sums =
      exchange_.ReturnSums(SumBags(lookup, owned_, type), pieces.slice(0, 0, sharded));
  overlapped_work();

  const auto forward = [&] {
    if (copies > 0) pieces.slice(0, sharded).copy_(replicated.transpose(0, 1));
    exchange_.Finish(sums);
    // A matrix product adds up each table's pieces in fp32 and in a fixed order, and rounds once.
    return pieces_of_table_.to(type)
        .mm(pieces.flatten(1))
        .view({kTables, ids.size(0), shape_.width})
        .transpose(0, 1);
  };
  // Autograd runs the newest node first. This node is created after those of `overlapped_work`, so
  // the gradients are sent before that work's backward pass runs.
  return WithBackward(
      replicated, forward, [this, lookup, copies, sharded](const torch::Tensor& gradient) {
        pending_gradients_.emplace_back(lookup, exchange_.SendGradients(gradient));
        return copies > 0 ? gradient.index_select(1, table_of_piece_.slice(0, sharded))
                          : torch::Tensor();
      });
}

torch::Tensor Tables::EmbedReplicated(const torch::Tensor& ids, torch::Dtype type) const {
  const Lookup lookup = {replicated_bags_, ids};
  const auto forward = [&] { return SumBags(lookup, replicated_, type); };
  return WithBackward(replicated_, forward, [this, lookup](const torch::Tensor& gradient) {
    // One SGD step on zeros, with a learning rate of -1, yields the dense gradient.
    torch::Tensor rows = torch::zeros_like(replicated_);
    const torch::Tensor one = rows.new_ones({});
    UpdateRows(lookup, gradient, {rows}, {.rate = -one, .gradient_scale = one, .apply = one > 0});
    return rows;
  });
}

Tables::SparseGradient Tables::Gradient() {
  for (const auto& [lookup, transfer] : std::exchange(pending_gradients_, {})) {
    exchange_.Finish(transfer);
    gradients_.push_back({lookup, transfer.received});
  }
  if (gradients_.size() == 1) return gradients_[0];
  // There is no sparse gradient if every table is replicated.
  if (gradients_.empty()) return {{}, owned_.new_empty(0)};
  std::vector<torch::Tensor> ids;
  std::vector<torch::Tensor> sums_gradient;
  for (const SparseGradient& part : gradients_) {
    ids.push_back(part.lookup.ids);
    sums_gradient.push_back(part.sums_gradient);
  }
  return {{owned_bags_, torch::cat(ids), owned_share_}, torch::cat(sums_gradient)};
}

void Tables::AddTo(State& state, const torch::Tensor& replicated, const torch::Tensor& owned,
                   std::string_view suffix) const {
  const auto name = [&](int table) { return absl::StrCat(names_.Table(table), suffix); };
  for (const Bag* bag = replicated_bags_.at; const Piece& piece : plan_.replicated) {
    state.Add(name(piece.table), replicated.detach().narrow(0, bag++->first_row, piece.rows));
  }
  const std::vector<Piece>& own = plan_.owned[shard_.rank];
  for (int table = 0; table < kTables; ++table) {
    if (state.tensors().contains(name(table))) continue;
    const auto piece = std::ranges::find(own, table, &Piece::table);
    // A rank without a piece has none of the rows.
    const Bag bag = piece == own.end() ? Bag() : owned_bags_.at[piece - own.begin()];
    state.Add(name(table), owned.narrow(0, bag.first_row, bag.rows),
              State::Rows{bag.first_id, shape_.tables[table].rows});
  }
}

}  // namespace trainmark::dlrm
