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

gpu::Priorities PrioritiesOf(const SamplingKey& key) {
  return {DataAs<int64_t>(key.seed), DataAs<int64_t>(key.step), DataAs<int64_t>(key.ids),
          key.purpose};
}

// drawn: [2, N, A], as gpu::DrawPriorities writes it.
torch::Tensor ChooseLowest(torch::Tensor drawn, Quota quota) {
  if (const int64_t lack = quota.total - drawn.size(2); lack > 0) {
    drawn = torch::cat({drawn, drawn.new_full({2, drawn.size(1), lack}, gpu::kNoPriority)}, 2);
  }
  const torch::Tensor lowest = std::get<0>(drawn.topk(quota.total, 2, /*largest=*/false));
  const torch::Tensor positives =
      (lowest[0].slice(1, 0, quota.positives) != gpu::kNoPriority).sum(1, /*keepdim=*/true);
  const torch::Tensor rank = torch::arange(quota.total, drawn.options()) - positives;
  const torch::Tensor priorities =
      torch::where(rank < 0, lowest[0], lowest[1].gather(1, rank.clamp_min(0)));
  return (priorities & gpu::kBoxMask).masked_fill(priorities == gpu::kNoPriority, -1);
}

torch::Tensor SampleOnGpu(const torch::Tensor& matches, Quota quota, const SamplingKey& key) {
  const torch::Tensor drawn = key.ids.new_empty({2, matches.size(0), matches.size(1)});
  LaunchThreads(matches.device(), matches.numel(),
                gpu::DrawPriorities{PrioritiesOf(key), matches.numel(), matches.size(1),
                                    DataAs<int32_t>(matches), DataAs<int64_t>(drawn)},
                {key.seed, key.step, key.ids, matches, drawn});
  return ChooseLowest(drawn, quota);
}

// Keeps the `count` lowest priority values in a max-heap. Most values exceed the top of the heap,
// and are rejected by one comparison.
class Lowest {
 public:
  explicit Lowest(int64_t count) : heap_(count, gpu::kNoPriority) {}

  void Offer(int64_t priority) {
    if (heap_.empty() || priority > heap_.front()) return;
    std::ranges::pop_heap(heap_);
    heap_.back() = priority;
    std::ranges::push_heap(heap_);
  }

  // Writes the kept boxes' indices to [next, end), lowest value first. Returns the end of the
  // output.
  int64_t* Write(int64_t* next, const int64_t* end) {
    std::ranges::sort_heap(heap_);
    for (const int64_t priority : heap_) {
      if (priority != gpu::kNoPriority && next < end) *next++ = priority & gpu::kBoxMask;
    }
    return next;
  }

 private:
  std::vector<int64_t> heap_;
};

torch::Tensor SampleOnCpu(const torch::Tensor& matches, Quota quota, const SamplingKey& key) {
  torch::Tensor chosen = torch::full({matches.size(0), quota.total}, -1, torch::kLong);
  const gpu::Priorities priorities = PrioritiesOf(key);
  const int64_t boxes = matches.size(1);
  ParallelFor(matches.size(0), [&](int64_t image) {
    const int32_t* own = DataAs<int32_t>(matches) + image * boxes;
    Lowest positives(quota.positives);
    Lowest background(quota.total);
    for (int64_t box = 0; box < boxes; ++box) {
      if (own[box] != kIgnored)
        (own[box] >= 0 ? positives : background).Offer(priorities.Of(image, box));
    }
    int64_t* first = DataAs<int64_t>(chosen) + image * quota.total;
    background.Write(positives.Write(first, first + quota.total), first + quota.total);
  });
  return chosen;
}

// Computes the first output word of Philox (see common/base/random.h). Each 32-bit word is held in
// an int64.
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

torch::Tensor Sample(const torch::Tensor& matches, Quota quota, const SamplingKey& key) {
  kSampling.Qualify(
      {}, [&](const Tensors& /*none*/) -> Tensors { return {Sample(matches, quota, key)}; });
  const auto version = !kSampling.IsOn(matches.device()) ? SampleReference
                       : ActsAsGpu(matches.device())     ? SampleOnGpu
                                                         : SampleOnCpu;
  return version(matches.contiguous(), quota, key);
}

torch::Tensor SampleReference(const torch::Tensor& matches, Quota quota, const SamplingKey& key) {
  const torch::Tensor boxes = torch::arange(matches.size(1), key.ids.options());
  const torch::Tensor purpose = torch::full_like(key.step, int64_t{key.purpose});
  const torch::Tensor priorities =
      PhiloxWord({boxes, key.ids.unsqueeze(1), key.step, purpose}, key.seed)
          .bitwise_left_shift(gpu::kBoxBits) |
      boxes;
  return ChooseLowest(
      torch::stack({priorities.masked_fill(matches < 0, gpu::kNoPriority),
                    priorities.masked_fill(matches != kBackground, gpu::kNoPriority)}),
      quota);
}

}  // namespace trainmark::maskrcnn
