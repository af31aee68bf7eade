#include "workloads/maskrcnn/kernels/sampling.h"

#include <algorithm>
#include <array>
#include <vector>

#include "common/base/parallel.h"
#include "common/device/fast_path.h"
#include "common/kernels/launch.h"
#include "workloads/maskrcnn/kernels/gpu_sampling.h"
#include "workloads/maskrcnn/kernels/match_rule.h"

namespace trainmark::maskrcnn {
namespace {

const FastPath kSampling({.name = "sampling",
                          .on_cpu = FastPath::OnCpu::kByDefault,
                          .on_gpu = true});

gpu::Lots LotsOf(const DrawKey& key) {
  return {DataAs<int64_t>(key.seed), DataAs<int64_t>(key.step), DataAs<int64_t>(key.ids),
          key.purpose};
}

// drawn: [2, N, A], as gpu::DrawLots writes it.
torch::Tensor ChooseLowest(torch::Tensor drawn, Quota quota) {
  if (const int64_t lack = quota.total - drawn.size(2); lack > 0) {
    drawn = torch::cat({drawn, drawn.new_full({2, drawn.size(1), lack}, gpu::kNoLot)}, 2);
  }
  const torch::Tensor lowest = std::get<0>(drawn.topk(quota.total, 2, /*largest=*/false));
  const torch::Tensor positives =
      (lowest[0].slice(1, 0, quota.positives) != gpu::kNoLot).sum(1, /*keepdim=*/true);
  const torch::Tensor rank = torch::arange(quota.total, drawn.options()) - positives;
  const torch::Tensor lots =
      torch::where(rank < 0, lowest[0], lowest[1].gather(1, rank.clamp_min(0)));
  return (lots & gpu::kBoxMask).masked_fill(lots == gpu::kNoLot, -1);
}

torch::Tensor SampleOnGpu(const torch::Tensor& matches, Quota quota, const DrawKey& key) {
  const torch::Tensor drawn = key.ids.new_empty({2, matches.size(0), matches.size(1)});
  LaunchThreads(matches.device(), matches.numel(),
                gpu::DrawLots{LotsOf(key), matches.numel(), matches.size(1),
                              DataAs<int32_t>(matches), DataAs<int64_t>(drawn)},
                {key.seed, key.step, key.ids, matches, drawn});
  return ChooseLowest(drawn, quota);
}

// The lowest lots so far, as a heap. Most lots lose against its top, and go no further.
class Lowest {
 public:
  explicit Lowest(int64_t count) : heap_(count, gpu::kNoLot) {}

  void Offer(int64_t lot) {
    if (heap_.empty() || lot > heap_.front()) return;
    std::ranges::pop_heap(heap_);
    heap_.back() = lot;
    std::ranges::push_heap(heap_);
  }

  // Writes their boxes in order from `next` on, and returns where it stopped.
  int64_t* Write(int64_t* next, const int64_t* end) {
    std::ranges::sort_heap(heap_);
    for (const int64_t lot : heap_) {
      if (lot != gpu::kNoLot && next < end) *next++ = lot & gpu::kBoxMask;
    }
    return next;
  }

 private:
  std::vector<int64_t> heap_;
};

torch::Tensor SampleOnCpu(const torch::Tensor& matches, Quota quota, const DrawKey& key) {
  torch::Tensor chosen = torch::full({matches.size(0), quota.total}, -1, torch::kLong);
  const gpu::Lots lots = LotsOf(key);
  const int64_t boxes = matches.size(1);
  ParallelFor(matches.size(0), [&](int64_t image) {
    const int32_t* own = DataAs<int32_t>(matches) + image * boxes;
    Lowest positives(quota.positives);
    Lowest background(quota.total);
    for (int64_t box = 0; box < boxes; ++box) {
      if (own[box] != kIgnored) (own[box] >= 0 ? positives : background).Offer(lots.Of(image, box));
    }
    int64_t* first = DataAs<int64_t>(chosen) + image * quota.total;
    background.Write(positives.Write(first, first + quota.total), first + quota.total);
  });
  return chosen;
}

// The first word of common/base/random.h's Philox, with each word in an int64.
torch::Tensor PhiloxWord(std::array<torch::Tensor, 4> counter, const torch::Tensor& key) {
  constexpr int64_t kWord = 0xFFFFFFFF;
  const auto high = [](const torch::Tensor& both) { return both.bitwise_right_shift(32) & kWord; };
  for (int64_t round = 0; round < 10; ++round) {
    const torch::Tensor first = (counter[0] & kWord) * int64_t{0xD2511F53};
    const torch::Tensor second = (counter[2] & kWord) * int64_t{0xCD9E8D57};
    counter = {high(second) ^ counter[1] ^ ((key & kWord) + round * 0x9E3779B9), second,
               high(first) ^ counter[3] ^ (high(key) + round * 0xBB67AE85), first};
  }
  return counter[0] & kWord;
}

}  // namespace

torch::Tensor Sample(const torch::Tensor& matches, Quota quota, const DrawKey& key) {
  kSampling.Qualify(
      {}, [&](const Tensors& /*none*/) -> Tensors { return {Sample(matches, quota, key)}; });
  const auto version = !kSampling.IsOn(matches.device()) ? SampleReference
                       : ActsAsGpu(matches.device())     ? SampleOnGpu
                                                         : SampleOnCpu;
  return version(matches.contiguous(), quota, key);
}

torch::Tensor SampleReference(const torch::Tensor& matches, Quota quota, const DrawKey& key) {
  const torch::Tensor boxes = torch::arange(matches.size(1), key.ids.options());
  const torch::Tensor purpose = torch::full_like(key.step, int64_t{key.purpose});
  const torch::Tensor lots = PhiloxWord({boxes, key.ids.unsqueeze(1), key.step, purpose}, key.seed)
                                 .bitwise_left_shift(gpu::kBoxBits) |
                             boxes;
  return ChooseLowest(torch::stack({lots.masked_fill(matches < 0, gpu::kNoLot),
                                    lots.masked_fill(matches != kBackground, gpu::kNoLot)}),
                      quota);
}

}  // namespace trainmark::maskrcnn
