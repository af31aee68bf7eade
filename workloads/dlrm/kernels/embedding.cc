#include "workloads/dlrm/kernels/embedding.h"

#include <span>

#include "absl/log/absl_check.h"
#include "common/device/fast_path.h"
#include "workloads/dlrm/kernels/cpu_rows.h"

namespace trainmark::dlrm {
namespace {

const FastPath kEmbedding({.name = "embedding",
                           .on_cpu = FastPath::OnCpu::kByDefault,
                           .on_gpu = true});

EmbeddingKernels KernelsFor(const Lookup& lookup, int64_t width) {
  ABSL_CHECK(lookup.ids.is_contiguous());
  ABSL_CHECK_LE(lookup.ids.size(0) * lookup.bags.count, INT32_MAX);
  const torch::Device device = lookup.ids.device();
  if (!UsesFusedEmbedding(width, device)) return EmbeddingReference();
  return ActsAsGpu(device) ? EmbeddingOnGpu() : EmbeddingOnCpu();
}

bool IsQualifying(int64_t width) { return width % cpu::kRowUnit == 0 && kEmbedding.IsQualifying(); }

// Qualify compares kernels on copies of their operands, but the tables are too large to copy. So
// each trial updates the real tables, copies out the rows that were used, and restores those rows.
void QualifyUpdate(const Lookup& lookup, const torch::Tensor& gradient,
                   const AdagradTensors& trained, const AdagradStep& step) {
  Tensors listed;
  for (const Bag& bag : std::span(lookup.bags.at, lookup.bags.count)) {
    const torch::Tensor ids = lookup.ids.narrow(1, bag.first_column, bag.size) - bag.first_id;
    listed.push_back(ids.masked_select((ids >= 0) & (ids < bag.rows)) + bag.first_row);
  }
  const torch::Tensor rows = std::get<0>(at::_unique(torch::cat(listed).to(torch::kLong)));
  Tensors tables = {trained.weight.detach()};
  if (trained.squares.defined()) tables.push_back(trained.squares);
  Tensors before;
  for (const torch::Tensor& table : tables) before.push_back(table.index_select(0, rows));
  kEmbedding.Qualify(before, [&](const Tensors& after) {
    UpdateRows(lookup, gradient, trained, step);
    for (size_t i = 0; i < tables.size(); ++i) {
      after[i].copy_(tables[i].index_select(0, rows));
      tables[i].index_copy_(0, rows, before[i]);
    }
    return Tensors();
  });
}

}  // namespace

bool UsesFusedEmbedding(int64_t width, torch::Device device) {
  return width % cpu::kRowUnit == 0 && kEmbedding.IsOn(device);
}

torch::Tensor SumBags(const Lookup& lookup, const torch::Tensor& weight, torch::Dtype type) {
  if (lookup.ids.size(0) == 0 || lookup.bags.count == 0) {
    return weight.new_empty({lookup.ids.size(0), lookup.bags.count, weight.size(1)}, type);
  }
  if (IsQualifying(weight.size(1))) {
    kEmbedding.Qualify(
        {}, [&](const Tensors& /*none*/) -> Tensors { return {SumBags(lookup, weight, type)}; });
  }
  return KernelsFor(lookup, weight.size(1)).sum_bags(lookup, weight.detach(), type);
}

void UpdateRows(const Lookup& lookup, const torch::Tensor& gradient, const AdagradTensors& rows,
                const AdagradStep& step) {
  if (gradient.numel() == 0) return;
  if (IsQualifying(gradient.size(2))) QualifyUpdate(lookup, gradient, rows, step);
  KernelsFor(lookup, gradient.size(2)).update_rows(lookup, gradient.contiguous(), rows, step);
}

torch::Tensor SquaredNormOfRows(const Lookup& lookup, const torch::Tensor& gradient) {
  if (gradient.numel() == 0) return gradient.new_zeros({}, torch::kFloat);
  if (IsQualifying(gradient.size(2))) {
    kEmbedding.Qualify({}, [&](const Tensors& /*none*/) -> Tensors {
      return {SquaredNormOfRows(lookup, gradient)};
    });
  }
  return KernelsFor(lookup, gradient.size(2)).squared_norm_of_rows(lookup, gradient.contiguous());
}

}  // namespace trainmark::dlrm
