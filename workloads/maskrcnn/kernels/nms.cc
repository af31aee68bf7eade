#include "workloads/maskrcnn/kernels/nms.h"

#include <cstdint>

#include "absl/log/absl_check.h"
#include "common/base/parallel.h"
#include "common/device/fast_path.h"
#include "common/kernels/launch.h"
#include "workloads/maskrcnn/kernels/corners.h"
#include "workloads/maskrcnn/kernels/cpu_overlaps.h"
#include "workloads/maskrcnn/kernels/gpu_nms.h"
#include "workloads/maskrcnn/kernels/overlaps.h"

namespace trainmark::maskrcnn {
namespace {

const FastPath kNms({.name = "nms", .on_cpu = FastPath::OnCpu::kByDefault, .on_gpu = true});

torch::Tensor NmsOnGpu(const torch::Tensor& boxes, const torch::Tensor& candidates,
                       float side_offset, float threshold) {
  const int count = boxes.size(1);
  const int words = DivideRoundingUp(count, gpu::kWordBits);
  ABSL_CHECK_LE(words, gpu::KeepSurvivors::kMaxWords);
  const torch::Tensor overlap_mask = boxes.new_empty({boxes.size(0), words, count}, torch::kLong);
  const gpu::BoxLists lists = {count, words, DataAs<Corners>(boxes), DataAs<bool>(candidates),
                               DataAs<uint64_t>(overlap_mask)};
  LaunchThreads(boxes.device(), overlap_mask.numel(),
                gpu::ComputeOverlapMask{lists, overlap_mask.numel(), side_offset, threshold},
                {boxes, candidates, overlap_mask});
  torch::Tensor kept = torch::empty_like(candidates);
  Launch(boxes.device(), boxes.size(0), gpu::KeepSurvivors{lists, DataAs<bool>(kept)},
         {overlap_mask, candidates, kept});
  return kept;
}

torch::Tensor NmsOnCpu(const torch::Tensor& boxes, const torch::Tensor& candidates,
                       float side_offset, float threshold) {
  const size_t count = boxes.size(1);
  torch::Tensor kept = candidates.clone();
  ParallelFor(boxes.size(0), [&](int64_t list) {
    cpu::Nms({DataAs<Corners>(boxes) + list * count, count}, side_offset, threshold,
             DataAs<bool>(kept) + list * count);
  });
  return kept;
}

}  // namespace

torch::Tensor Nms(const torch::Tensor& boxes, const torch::Tensor& candidates, float side_offset,
                  float threshold) {
  kNms.Qualify(
      {},
      [&](const Tensors& /*none*/) -> Tensors {
        return {Nms(boxes, candidates, side_offset, threshold)};
      },
      kTieTolerance);
  const auto version = !kNms.IsOn(boxes.device())  ? NmsReference
                       : ActsAsGpu(boxes.device()) ? NmsOnGpu
                                                   : NmsOnCpu;
  return version(boxes.contiguous(), candidates.contiguous(), side_offset, threshold);
}

torch::Tensor NmsReference(const torch::Tensor& boxes, const torch::Tensor& candidates,
                           float side_offset, float threshold) {
  constexpr int64_t kRowsAtOnce = 128;
  torch::Tensor kept = candidates.clone();
  for (int64_t first = 0; first < boxes.size(1); first += kRowsAtOnce) {
    const torch::Tensor rest = boxes.slice(1, first);
    const torch::Tensor overlap_mask =
        (PairwiseIou(rest.slice(1, 0, kRowsAtOnce), rest, side_offset) > threshold).triu(1);
    const torch::Tensor undecided = kept.slice(1, first);
    for (int64_t i = 0; i < overlap_mask.size(1); ++i) {
      undecided.masked_fill_(overlap_mask.select(1, i) & undecided.narrow(1, i, 1), false);
    }
  }
  return kept;
}

}  // namespace trainmark::maskrcnn
