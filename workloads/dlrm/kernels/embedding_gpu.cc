#include "common/base/parallel.h"
#include "common/kernels/launch.h"
#include "workloads/dlrm/kernels/embedding.h"
#include "workloads/dlrm/kernels/gpu_rows.h"
#include "workloads/dlrm/kernels/rules.h"

namespace trainmark::dlrm {
namespace {

using Floats = gpu::Pack<float>;

// A thread for each part of each item.
template <typename Kernel>
void LaunchOver(const Lookup& lookup, int64_t items, int64_t parts, const Kernel& kernel) {
  LaunchThreads(lookup.ids.device(), items * parts, kernel);
}

gpu::Ids IdsOf(const Lookup& lookup) {
  return {DataAs<int32_t>(lookup.ids), lookup.ids.size(0), static_cast<int>(lookup.ids.size(1))};
}

torch::Tensor Sum(const Lookup& lookup, const torch::Tensor& weight, torch::Dtype type) {
  const gpu::Ids ids = IdsOf(lookup);
  const int packs = weight.size(1) / gpu::kPackSize;
  torch::Tensor sums = weight.new_empty({ids.samples, lookup.bags.count, weight.size(1)}, type);
  WithStorageType(type, [&]<typename T>() {
    LaunchOver(lookup, ids.samples * lookup.bags.count, packs,
               gpu::SumBags<T>{lookup.bags, ids, packs, DataAs<Floats>(weight),
                               DataAs<gpu::Pack<T>>(sums)});
  });
  return sums;
}

// Calls `finish(uses, chunks)` with the gpu::SortedUses, whose carries are ready.
template <typename Function>
void WithSortedUses(const Lookup& lookup, const torch::Tensor& gradient, Function finish) {
  const gpu::Ids ids = IdsOf(lookup);
  const int64_t count = ids.samples * lookup.bags.ids;
  const torch::Tensor listed_rows = lookup.ids.new_empty(count);
  const torch::Tensor listed_sources = lookup.ids.new_empty(count);
  LaunchOver(lookup, ids.samples, lookup.bags.ids,
             gpu::ListUses{lookup.bags, ids, DataAs<int32_t>(listed_rows),
                           DataAs<int32_t>(listed_sources)});
  const auto sorted = listed_rows.sort(/*stable=*/true, 0, /*descending=*/false);
  const torch::Tensor sources = listed_sources.index_select(0, std::get<1>(sorted));
  const int64_t chunks = DivideRoundingUp(count, gpu::kUsesPerChunk);
  const torch::Tensor carries = gradient.new_empty({chunks, gradient.size(2)}, torch::kFloat);
  WithStorageType(gradient.scalar_type(), [&]<typename T>() {
    const gpu::SortedUses<T> uses = {.count = count,
                                     .packs = static_cast<int>(gradient.size(2) / gpu::kPackSize),
                                     .rows = DataAs<int32_t>(std::get<0>(sorted)),
                                     .sources = DataAs<int32_t>(sources),
                                     .gradient = DataAs<gpu::Pack<T>>(gradient),
                                     .carries = DataAs<Floats>(carries)};
    LaunchOver(lookup, chunks, uses.packs, gpu::SumCarries<T>{uses});
    finish(uses, chunks);
  });
}

void Update(const Lookup& lookup, const torch::Tensor& gradient, const Trained& rows,
            const UpdateStep& step) {
  WithSortedUses(lookup, gradient,
                 [&]<typename T>(const gpu::SortedUses<T>& uses, int64_t /*chunks*/) {
                   LaunchOver(lookup, uses.count, uses.packs,
                              gpu::UpdateRows<T>{uses, GpuRule(step), DataAs<Floats>(rows.weight),
                                                 DataAs<Floats>(rows.squares)});
                 });
}

torch::Tensor SquaredNorm(const Lookup& lookup, const torch::Tensor& gradient) {
  torch::Tensor totals;
  WithSortedUses(lookup, gradient, [&]<typename T>(const gpu::SortedUses<T>& uses, int64_t chunks) {
    totals = gradient.new_empty({chunks, uses.packs}, torch::kFloat);
    LaunchOver(lookup, chunks, uses.packs, gpu::MeasureRows<T>{uses, DataAs<float>(totals)});
  });
  return totals.sum();
}

}  // namespace

EmbeddingKernels EmbeddingOnGpu() { return {Sum, Update, SquaredNorm}; }

}  // namespace trainmark::dlrm
