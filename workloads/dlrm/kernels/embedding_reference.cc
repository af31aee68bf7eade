#include <vector>

#include "workloads/dlrm/kernels/embedding.h"

namespace trainmark::dlrm {
namespace {

// The matrix rows for one bag's ids, sample by sample. To keep shapes fixed, an id that this rank
// does not hold maps to an arbitrary row of the bag, with a mask of 0.
struct Uses {
  Uses(const Lookup& lookup, const Bag& bag) {
    const torch::Tensor ids =
        lookup.ids.narrow(1, bag.first_column, bag.size).flatten().to(torch::kLong) - bag.first_id;
    rows = ids.remainder(bag.rows) + bag.first_row;
    mask = ((ids >= 0) & (ids < bag.rows)).to(torch::kFloat);
  }

  torch::Tensor rows;
  torch::Tensor mask;
};

// The summed gradient of each distinct row. To keep shapes fixed there is one entry per use, and
// the surplus entries have a gradient of zero.
struct RowGradients {
  torch::Tensor rows;
  torch::Tensor gradients;
};

RowGradients Coalesce(const Lookup& lookup, const torch::Tensor& gradient, int index) {
  const Bag& bag = lookup.bags.at[index];
  const Uses uses(lookup, bag);
  const auto [rows, order] = uses.rows.sort(/*stable=*/true, 0, /*descending=*/false);
  const torch::Tensor slots = (rows.diff(1, 0, rows.slice(0, 0, 1)) != 0).cumsum(0);
  const torch::Tensor parts =
      gradient.select(1, index).index_select(0, order.div(bag.size, "floor")).to(torch::kFloat);
  parts.mul_(uses.mask.index_select(0, order).unsqueeze(1));
  // The surplus entries keep their original row numbers. If they all named one row, a GPU's atomic
  // adds would contend for it.
  return {uses.rows.scatter(0, slots, rows), torch::zeros_like(parts).index_add_(0, slots, parts)};
}

torch::Tensor Sum(const Lookup& lookup, const torch::Tensor& weight, torch::Dtype type) {
  std::vector<torch::Tensor> sums;
  for (const Bag& bag : std::span(lookup.bags.at, lookup.bags.count)) {
    const Uses uses(lookup, bag);
    const torch::Tensor starts = torch::arange(0, uses.rows.size(0), bag.size, uses.rows.options());
    sums.push_back(std::get<0>(
        torch::embedding_bag(weight, uses.rows, starts, false, /*mode=*/0, false, uses.mask)));
  }
  return torch::stack(sums, 1).to(type);
}

void Update(const Lookup& lookup, const torch::Tensor& gradient, const AdagradTensors& trained,
            const AdagradStep& step) {
  for (int bag = 0; bag < lookup.bags.count; ++bag) {
    const auto [rows, change] = Coalesce(lookup, gradient, bag);
    change.mul_(step.gradient_scale).masked_fill_(~step.apply, 0);
    if (trained.squares.defined()) {
      trained.squares.index_add_(0, rows, change.square());
      change.div_(trained.squares.index_select(0, rows).sqrt_().add_(step.epsilon));
    }
    trained.weight.index_add_(0, rows, change.mul_(step.rate), /*alpha=*/-1);
  }
}

torch::Tensor SquaredNorm(const Lookup& lookup, const torch::Tensor& gradient) {
  torch::Tensor total = gradient.new_zeros({}, torch::kFloat);
  for (int bag = 0; bag < lookup.bags.count; ++bag) {
    total += Coalesce(lookup, gradient, bag).gradients.square_().sum();
  }
  return total;
}

}  // namespace

EmbeddingKernels EmbeddingReference() { return {Sum, Update, SquaredNorm}; }

}  // namespace trainmark::dlrm
