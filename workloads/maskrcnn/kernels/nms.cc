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

torch::Tensor SuppressOnGpu(const torch::Tensor& boxes, const torch::Tensor& candidates,
                            float extra, float threshold) {
  const int count = boxes.size(1);
  const int words = DivideRoundingUp(count, gpu::kWordBits);
  ABSL_CHECK_LE(words, gpu::KeepSurvivors::kMostWords);
  const torch::Tensor clashes = boxes.new_empty({boxes.size(0), words, count}, torch::kLong);
  const gpu::BoxLists lists = {count, words, DataAs<Corners>(boxes), DataAs<bool>(candidates),
                               DataAs<uint64_t>(clashes)};
  LaunchThreads(boxes.device(), clashes.numel(),
                gpu::FindClashes{lists, clashes.numel(), extra, threshold},
                {boxes, candidates, clashes});
  torch::Tensor kept = torch::empty_like(candidates);
  Launch(boxes.device(), boxes.size(0), gpu::KeepSurvivors{lists, DataAs<bool>(kept)},
         {clashes, candidates, kept});
  return kept;
}

torch::Tensor SuppressOnCpu(const torch::Tensor& boxes, const torch::Tensor& candidates,
                            float extra, float threshold) {
  const size_t count = boxes.size(1);
  torch::Tensor kept = candidates.clone();
  ParallelFor(boxes.size(0), [&](int64_t list) {
    cpu::Suppress({DataAs<Corners>(boxes) + list * count, count}, extra, threshold,
                  DataAs<bool>(kept) + list * count);
  });
  return kept;
}

}  // namespace

torch::Tensor Suppress(const torch::Tensor& boxes, const torch::Tensor& candidates, float extra,
                       float threshold) {
  kNms.Qualify(
      {},
      [&](const Tensors& /*none*/) -> Tensors {
        return {Suppress(boxes, candidates, extra, threshold)};
      },
      kShareOfTies);
  const auto version = !kNms.IsOn(boxes.device())  ? SuppressReference
                       : ActsAsGpu(boxes.device()) ? SuppressOnGpu
                                                   : SuppressOnCpu;
  return version(boxes.contiguous(), candidates.contiguous(), extra, threshold);
}

torch::Tensor SuppressReference(const torch::Tensor& boxes, const torch::Tensor& candidates,
                                float extra, float threshold) {
  constexpr int64_t kRowsAtOnce = 128;
  torch::Tensor kept = candidates.clone();
  for (int64_t first = 0; first < boxes.size(1); first += kRowsAtOnce) {
    const torch::Tensor rest = boxes.slice(1, first);
    const torch::Tensor clashes =
        (Overlaps(rest.slice(1, 0, kRowsAtOnce), rest, extra) > threshold).triu(1);
    const torch::Tensor undecided = kept.slice(1, first);
    for (int64_t i = 0; i < clashes.size(1); ++i) {
      undecided.masked_fill_(clashes.select(1, i) & undecided.narrow(1, i, 1), false);
    }
  }
  return kept;
}

}  // namespace trainmark::maskrcnn
