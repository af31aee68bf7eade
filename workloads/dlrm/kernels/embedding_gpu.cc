#include <algorithm>
#include <cstdint>

#include "common/base/parallel.h"
#include "common/kernels/adagrad/rules.h"
#include "common/kernels/launch.h"
#include "workloads/dlrm/kernels/embedding.h"
#include "workloads/dlrm/kernels/gpu_rows.h"
#include "workloads/dlrm/kernels/sorted_uses.h"

namespace trainmark::dlrm {
namespace {

using Floats = gpu::Pack<float>;

torch::Tensor SumOnGpu(const Lookup& lookup, const torch::Tensor& weight, torch::Dtype type) {
  const gpu::Ids ids = IdsOf(lookup);
  const int packs = weight.size(1) / gpu::kPackSize;
  torch::Tensor sums = weight.new_empty({ids.samples, lookup.bags.count, weight.size(1)}, type);
  const int64_t read = ids.samples * lookup.bags.ids * sizeof(int32_t) +
                       ExpectedUses(lookup) * packs * sizeof(Floats);
  WithStorageType(type, [&]<typename T>() {
    LaunchThreads(weight.device(), ids.samples * lookup.bags.count * packs,
                  gpu::SumBags<T>{lookup.bags, ids, packs, DataAs<Floats>(weight),
                                  DataAs<gpu::Pack<T>>(sums)},
                  Traffic({sums}).Plus(read));
  });
  return sums;
}

// Sorts the uses by row, sums the carries, and then calls `finish` with the gpu::SortedUses.
template <typename Function>
void WithSortedUses(const Lookup& lookup, const torch::Tensor& gradient, Function finish) {
  const UseList list = SortUses(lookup);
  const int64_t capacity = list.rows.size(0);
  // Launch slightly more threads than the expected uses need. If there are more uses, the threads
  // loop.
  const int64_t chunks =
      DivideRoundingUp(std::min(capacity, ExpectedUses(lookup) * 9 / 8 + 1), gpu::kUsesPerChunk);
  const torch::Tensor carries = gradient.new_empty(
      {DivideRoundingUp(capacity, gpu::kUsesPerChunk), gradient.size(2)}, torch::kFloat);
  WithStorageType(gradient.scalar_type(), [&]<typename T>() {
    const gpu::SortedUses<T> uses = {.count = DataAs<int32_t>(list.count),
                                     .chunks_at_once = chunks,
                                     .packs = static_cast<int>(gradient.size(2) / gpu::kPackSize),
                                     .rows = DataAs<int32_t>(list.rows),
                                     .bag_indices = DataAs<int32_t>(list.bag_indices),
                                     .gradient = DataAs<gpu::Pack<T>>(gradient),
                                     .carries = DataAs<Floats>(carries)};
    LaunchThreads(gradient.device(), chunks * uses.packs, gpu::SumCarries<T>{uses}, {});
    finish(uses);
  });
}

void UpdateOnGpu(const Lookup& lookup, const torch::Tensor& gradient, const AdagradTensors& rows,
                 const AdagradStep& step) {
  WithSortedUses(lookup, gradient, [&]<typename T>(const gpu::SortedUses<T>& uses) {
    // This estimate of the traffic is an upper bound, since repeated ids share a row.
    const int64_t pack_bytes =
        (rows.squares.defined() ? 4 : 2) * sizeof(Floats) + sizeof(gpu::Pack<T>);
    LaunchThreads(
        gradient.device(), uses.chunks_at_once * gpu::kUsesPerChunk * uses.packs,
        gpu::UpdateRows<T>{uses, GpuRule(step), DataAs<Floats>(rows.weight),
                           DataAs<Floats>(rows.squares)},
        Traffic().Plus(ExpectedUses(lookup) * (uses.packs * pack_bytes + sizeof(gpu::Use))));
  });
}

torch::Tensor SquaredNormOnGpu(const Lookup& lookup, const torch::Tensor& gradient) {
  torch::Tensor totals;
  WithSortedUses(lookup, gradient, [&]<typename T>(const gpu::SortedUses<T>& uses) {
    totals = gradient.new_empty({uses.chunks_at_once, uses.packs}, torch::kFloat);
    LaunchThreads(gradient.device(), totals.numel(),
                  gpu::MeasureRows<T>{uses, DataAs<float>(totals)},
                  Traffic({totals}).Plus(ExpectedUses(lookup) * uses.packs * sizeof(gpu::Pack<T>)));
  });
  return totals.sum();
}

}  // namespace

EmbeddingKernels EmbeddingOnGpu() { return {SumOnGpu, UpdateOnGpu, SquaredNormOnGpu}; }

}  // namespace trainmark::dlrm
