#include "workloads/maskrcnn/kernels/roi_align.h"

#include <algorithm>
#include <span>

#include "absl/log/absl_check.h"
#include "common/base/parallel.h"
#include "common/device/fast_path.h"
#include "common/kernels/channels_last.h"
#include "common/kernels/launch.h"
#include "torch/autograd.h"
#include "workloads/maskrcnn/kernels/bins.h"
#include "workloads/maskrcnn/kernels/cpu_roi_align.h"
#include "workloads/maskrcnn/kernels/gpu_roi_align.h"

namespace trainmark::maskrcnn {
namespace {

using torch::autograd::AutogradContext;
using torch::autograd::variable_list;

const FastPath kRoiAlign({.name = "roi_align",
                          .on_cpu = FastPath::OnCpu::kByDefault,
                          .on_gpu = true});

LevelView ViewOf(const torch::Tensor& level, int level_index) {
  return {level.data_ptr(), static_cast<int>(level.size(2)), static_cast<int>(level.size(3)),
          1.0f / (kFinestStride << level_index)};
}

RegionsView ViewOf(const Regions& regions, const torch::Tensor& pooled,
                   const torch::Tensor& starts = {}) {
  return {.count = static_cast<int>(regions.boxes.size(0)),
          .bins = regions.bins,
          .samples = regions.samples,
          .boxes = DataAs<Corners>(regions.boxes),
          .images = DataAs<int64_t>(regions.images),
          .levels = DataAs<int64_t>(regions.levels),
          .starts = DataAs<int64_t>(starts),
          .pooled = pooled.data_ptr()};
}

cpu::PixelFormat FormatOf(const torch::Tensor& level) {
  return {level.size(1), level.scalar_type() == torch::kBFloat16};
}

torch::Tensor Pool(at::TensorList pyramid, const Regions& regions) {
  const torch::Tensor& finest = pyramid[0];
  torch::Tensor pooled =
      finest.new_empty({regions.boxes.size(0), regions.bins, regions.bins, finest.size(1)});
  const RegionsView view = ViewOf(regions, pooled);
  std::vector<LevelView> levels;
  for (const torch::Tensor& level : pyramid) levels.push_back(ViewOf(level, levels.size()));
  if (!ActsAsGpu(finest.device())) {
    ParallelFor(view.count, [&](int64_t i) { cpu::PoolRegion(levels, view, i, FormatOf(finest)); });
    return pooled;
  }
  // An estimate: a region covers about one pixel of its level for each of its samples.
  const int64_t read = pooled.nbytes() * regions.samples * regions.samples;
  WithStorageType(finest.scalar_type(), [&]<typename T>() {
    gpu::PoolRegions<T> kernel = {.regions = view,
                                  .packs = static_cast<int>(finest.size(1) / gpu::kPackSize)};
    std::ranges::copy(levels, kernel.levels);
    LaunchThreads(finest.device(), pooled.numel() / gpu::kPackSize, kernel,
                  Traffic({regions.boxes, regions.images, regions.levels, pooled}).Plus(read));
  });
  return pooled;
}

// `read` estimates how many bytes of the regions' gradients this level reads, for the cost meter.
void GatherGradient(std::span<const RegionsView> sets, int level_index,
                    const torch::Tensor& gradient, int64_t read) {
  const LevelView level = ViewOf(gradient, level_index);
  if (!ActsAsGpu(gradient.device())) {
    return ParallelFor(gradient.size(0) * level.height, [&](int row) {
      cpu::GatherRowGradient(level, sets, {level_index, row / level.height, row % level.height},
                             FormatOf(gradient));
    });
  }
  WithStorageType(gradient.scalar_type(), [&]<typename T>() {
    using Gather = gpu::GatherLevelGradient<T>;
    Gather kernel = {
        .level = level,
        .level_index = level_index,
        .tiles_x = static_cast<int>(DivideRoundingUp(level.width, Gather::kTileWidth)),
        .tiles_y = static_cast<int>(DivideRoundingUp(level.height, Gather::kTileHeight)),
        .packs = static_cast<int>(gradient.size(1) / gpu::kPackSize),
        .set_count = static_cast<int>(sets.size())};
    std::ranges::copy(sets, kernel.sets);
    Launch(gradient.device(), gradient.size(0) * kernel.tiles_x * kernel.tiles_y, kernel,
           Traffic({gradient}).Plus(read));
  });
}

// Backward needs the levels' shapes, and not their values.
struct Saved : torch::CustomClassHolder {
  std::vector<Regions> sets;
  std::vector<std::vector<int64_t>> shapes;
};

struct FastRoiAlign : torch::autograd::Function<FastRoiAlign> {
  static variable_list forward(AutogradContext* context, at::TensorList pyramid,
                               const std::vector<Regions>& sets) {
    const auto saved = c10::make_intrusive<Saved>();
    saved->sets = sets;
    for (const torch::Tensor& level : pyramid) saved->shapes.push_back(level.sizes().vec());
    context->saved_data["saved"] = c10::IValue::make_capsule(saved);
    variable_list pooled;
    for (const Regions& regions : sets) pooled.push_back(Pool(pyramid, regions));
    return pooled;
  }

  static variable_list backward(AutogradContext* context, variable_list gradients) {
    const auto& saved = static_cast<const Saved&>(*context->saved_data["saved"].toCapsule());
    const torch::Tensor images =
        torch::arange(saved.shapes[0][0] + 1, saved.sets[0].images.options());
    variable_list starts;
    std::vector<RegionsView> sets;
    int64_t bytes = 0;
    for (size_t i = 0; i < gradients.size(); ++i) {
      gradients[i] = gradients[i].contiguous();
      bytes += gradients[i].nbytes();
      starts.push_back(torch::searchsorted(saved.sets[i].images, images));
      sets.push_back(ViewOf(saved.sets[i], gradients[i], starts.back()));
    }
    variable_list result(saved.shapes.size() + 1);
    for (size_t i = 0; i < saved.shapes.size(); ++i) {
      result[i] = torch::empty(saved.shapes[i], gradients[0].options(), kChannelsLast);
      GatherGradient(sets, i, result[i], bytes / saved.shapes.size());
    }
    return result;
  }
};

bool FastVersionTakes(const torch::Tensor& level) {
  if (!IsStorageType(level.scalar_type())) return false;
  if (ActsAsGpu(level.device())) return level.size(1) % gpu::kPackSize == 0;
  return level.scalar_type() != torch::kHalf && level.size(1) % cpu::kChannelUnit == 0;
}

}  // namespace

std::vector<torch::Tensor> RoiAlign(const Pyramid& pyramid, const std::vector<Regions>& sets) {
  ABSL_CHECK(pyramid.size() <= gpu::kMaxLevels && sets.size() <= gpu::kMaxRegionSets);
  if (!FastVersionTakes(pyramid[0])) return RoiAlignReference(pyramid, sets);
  kRoiAlign.Qualify(pyramid, [&](const Tensors& levels) { return RoiAlign(levels, sets); });
  if (!kRoiAlign.IsOn(pyramid[0].device())) return RoiAlignReference(pyramid, sets);
  Pyramid dense = pyramid;
  for (torch::Tensor& level : dense) level = level.contiguous(kChannelsLast);
  for (const Regions& set : sets) {
    ABSL_CHECK(set.boxes.is_contiguous() && set.images.is_contiguous() &&
               set.levels.is_contiguous());
  }
  return FastRoiAlign::apply(at::TensorList(dense), sets);
}

}  // namespace trainmark::maskrcnn
