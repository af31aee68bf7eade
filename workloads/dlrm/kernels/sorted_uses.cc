#include "workloads/dlrm/kernels/sorted_uses.h"

#include <bit>
#include <cmath>

#include "absl/log/absl_check.h"
#include "common/base/parallel.h"
#include "common/kernels/launch.h"
#include "workloads/dlrm/kernels/gpu_sort.h"

namespace trainmark::dlrm {
namespace {

int64_t CountIds(const Lookup& lookup) { return lookup.ids.size(0) * lookup.bags.ids; }

UseList SortAllUses(const Lookup& lookup) {
  const int64_t count = CountIds(lookup);
  const torch::Tensor rows = lookup.ids.new_empty(count);
  const torch::Tensor bag_indices = lookup.ids.new_empty(count);
  LaunchThreads(
      lookup.ids.device(), count,
      gpu::ListUses{
          {lookup.bags, IdsOf(lookup)}, DataAs<int32_t>(rows), DataAs<int32_t>(bag_indices)},
      Traffic({rows, bag_indices}).Plus(count * sizeof(int32_t)));
  const auto [sorted, order] = rows.sort(/*stable=*/true, 0, /*descending=*/false);
  return {sorted, bag_indices.index_select(0, order), rows.new_full({}, count)};
}

// Runs one pass of the radix sort. `list_bytes` is the host's estimate of the size of `list`.
template <typename List>
UseList SortByDigit(const Lookup& lookup, const List& list, int shift, int64_t list_bytes) {
  const torch::Device device = lookup.ids.device();
  const int tiles = DivideRoundingUp(CountIds(lookup), gpu::kUsesPerTile);
  const gpu::DigitPass<List> pass = {list, shift, tiles};
  const torch::Tensor counts = lookup.ids.new_empty(gpu::kDigits * tiles);
  Launch(device, tiles, gpu::CountDigits<List>{pass, DataAs<int32_t>(counts)},
         Traffic({counts}).Plus(list_bytes));
  const torch::Tensor ends = counts.cumsum(0, torch::kInt);
  UseList sorted = {lookup.ids.new_empty(CountIds(lookup)), lookup.ids.new_empty(CountIds(lookup)),
                    ends[-1]};
  Launch(device, tiles,
         gpu::ScatterByDigit<List>{pass, DataAs<int32_t>(ends), DataAs<int32_t>(sorted.rows),
                                   DataAs<int32_t>(sorted.bag_indices)},
         Traffic({ends}).Plus(list_bytes + ExpectedUses(lookup) * sizeof(gpu::Use)));
  return sorted;
}

UseList SortOwnUses(const Lookup& lookup) {
  UseList list = SortByDigit(lookup, gpu::UsesOfIds{lookup.bags, IdsOf(lookup)}, /*shift=*/0,
                             CountIds(lookup) * sizeof(int32_t));
  const int bits = std::bit_width(static_cast<uint32_t>(lookup.bags.rows - 1));
  for (int shift = gpu::kDigitBits; shift < bits; shift += gpu::kDigitBits) {
    const gpu::ListedUses listed = {DataAs<int32_t>(list.count), DataAs<int32_t>(list.rows),
                                    DataAs<int32_t>(list.bag_indices)};
    list = SortByDigit(lookup, listed, shift, ExpectedUses(lookup) * sizeof(gpu::Use));
  }
  return list;
}

}  // namespace

UseList SortUses(const Lookup& lookup) {
  ABSL_CHECK_LE(CountIds(lookup), INT32_MAX);
  return lookup.owned_share >= 0.8 ? SortAllUses(lookup) : SortOwnUses(lookup);
}

int64_t ExpectedUses(const Lookup& lookup) {
  return std::llround(CountIds(lookup) * lookup.owned_share);
}

gpu::Ids IdsOf(const Lookup& lookup) {
  return {DataAs<int32_t>(lookup.ids), lookup.ids.size(0), static_cast<int>(lookup.ids.size(1))};
}

}  // namespace trainmark::dlrm
