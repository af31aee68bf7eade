#include "workloads/maskrcnn/kernels/matching.h"

#include <algorithm>
#include <cstdint>
#include <span>
#include <vector>

#include "common/base/parallel.h"
#include "common/device/fast_path.h"
#include "common/kernels/launch.h"
#include "workloads/maskrcnn/kernels/corners.h"
#include "workloads/maskrcnn/kernels/cpu_overlaps.h"
#include "workloads/maskrcnn/kernels/gpu_matching.h"
#include "workloads/maskrcnn/kernels/overlaps.h"

namespace trainmark::maskrcnn {
namespace {

const FastPath kMatching({.name = "matching",
                          .on_cpu = FastPath::OnCpu::kByDefault,
                          .on_gpu = true});

torch::Tensor MatchOnGpu(const torch::Tensor& boxes, const torch::Tensor& objects,
                         const torch::Tensor& counts, const MatchRule& rule) {
  const torch::Tensor largest = objects.new_zeros({objects.size(0), objects.size(1)});
  torch::Tensor matches = counts.new_empty({objects.size(0), boxes.size(1)});
  gpu::MatchBoxes kernel = {.rule = rule,
                            .images = objects.size(0),
                            .boxes_per_image = boxes.size(1),
                            .objects_per_image = objects.size(1),
                            .shared_boxes = boxes.size(0) == 1,
                            .boxes = DataAs<Corners>(boxes),
                            .objects = DataAs<Corners>(objects),
                            .counts = DataAs<int32_t>(counts),
                            .largest = DataAs<float>(largest)};
  if (rule.allow_low_quality)
    LaunchThreads(boxes.device(), matches.numel(), kernel, {boxes, objects, counts});
  kernel.matches = DataAs<int32_t>(matches);
  LaunchThreads(boxes.device(), matches.numel(), kernel, {boxes, objects, counts, matches});
  return matches;
}

void MatchImage(std::span<const Corners> boxes, std::span<const Corners> objects,
                const MatchRule& rule, int32_t* matches) {
  const int64_t parts = DivideRoundingUp(boxes.size(), cpu::kBoxesAtOnce);
  std::vector<cpu::BestObjects> best(parts);
  std::vector<float> largest(parts * objects.size());
  ParallelForChunks(boxes.size(), cpu::kBoxesAtOnce, [&](int64_t begin, int64_t end) {
    const int64_t part = begin / cpu::kBoxesAtOnce;
    cpu::FindBestObjects(boxes.subspan(begin, end - begin), objects, rule.side_offset, best[part],
                         largest.data() + part * objects.size());
    for (int64_t i = 0; i < end - begin; ++i) {
      matches[begin + i] = rule.MatchOf(best[part].overlap[i], best[part].object[i]);
    }
  });
  if (!rule.allow_low_quality) return;
  // Low-quality matches: only the few chunks that hold an object's best boxes are scanned again.
  for (size_t object = 0; object < objects.size(); ++object) {
    const auto largest_in = [&](int64_t part) { return largest[part * objects.size() + object]; };
    float most = 0;
    for (int64_t part = 0; part < parts; ++part) most = std::max(most, largest_in(part));
    for (int64_t part = 0; part < parts && most > 0; ++part) {
      if (largest_in(part) < most) continue;
      const size_t begin = part * cpu::kBoxesAtOnce;
      for (size_t i = begin; i < std::min(begin + cpu::kBoxesAtOnce, boxes.size()); ++i) {
        if (Iou(boxes[i], objects[object], rule.side_offset) < most) continue;
        matches[i] = best[part].object[i - begin];
      }
    }
  }
}

torch::Tensor MatchOnCpu(const torch::Tensor& boxes, const torch::Tensor& objects,
                         const torch::Tensor& counts, const MatchRule& rule) {
  const size_t count = boxes.size(1);
  torch::Tensor matches = counts.new_empty({objects.size(0), boxes.size(1)});
  for (int64_t image = 0; image < objects.size(0); ++image) {
    const size_t present = DataAs<int32_t>(counts)[image];
    MatchImage({DataAs<Corners>(boxes[image % boxes.size(0)]), count},
               {DataAs<Corners>(objects[image]), present}, rule, DataAs<int32_t>(matches[image]));
  }
  return matches;
}

}  // namespace

torch::Tensor Match(const torch::Tensor& boxes, const torch::Tensor& objects,
                    const torch::Tensor& counts, const MatchRule& rule) {
  // Most boxes are background. Shifting kBackground to zero keeps those boxes from inflating the
  // relative tolerance.
  kMatching.Qualify(
      {},
      [&](const Tensors& /*none*/) -> Tensors {
        return {Match(boxes, objects, counts, rule) - kBackground};
      },
      kTieTolerance);
  const auto version = !kMatching.IsOn(boxes.device()) ? MatchReference
                       : ActsAsGpu(boxes.device())     ? MatchOnGpu
                                                       : MatchOnCpu;
  return version(boxes.contiguous(), objects.contiguous(), counts.contiguous(), rule);
}

torch::Tensor MatchReference(const torch::Tensor& boxes, const torch::Tensor& objects,
                             const torch::Tensor& counts, const MatchRule& rule) {
  const torch::Tensor numbers = torch::arange(objects.size(1), counts.options());
  std::vector<torch::Tensor> matches;
  // Matching all images at once would take gigabytes.
  for (int64_t image = 0; image < objects.size(0); ++image) {
    const torch::Tensor overlaps = PairwiseIou(boxes.narrow(0, image % boxes.size(0), 1),
                                               objects.narrow(0, image, 1), rule.side_offset)
                                       .masked_fill(numbers >= counts[image], -1);
    const auto [overlap, object] = overlaps.max(2);
    torch::Tensor positive = overlap >= rule.positive;
    if (rule.allow_low_quality)
      positive |= ((overlaps == overlaps.amax(1, true)) & (overlaps > 0)).any(2);
    const torch::Tensor rest =
        torch::full_like(object, kBackground).masked_fill(overlap >= rule.negative, kIgnored);
    matches.push_back(torch::where(positive, object, rest));
  }
  return torch::cat(matches).to(torch::kInt);
}

}  // namespace trainmark::maskrcnn
