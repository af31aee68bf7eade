#include "workloads/maskrcnn/data/batcher.h"

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <utility>

#include "common/base/parallel.h"
#include "common/data/resize.h"
#include "workloads/maskrcnn/kernels/roi_align.h"

namespace trainmark::maskrcnn {
namespace {

// Avoids torch::zeros, because LibTorch's operators would start a team of threads for each of the
// data loader's threads.
torch::Tensor Zeros(torch::IntArrayRef shape, torch::Dtype type) {
  torch::Tensor zeros = torch::empty(shape, type);
  if (zeros.numel() > 0) std::memset(zeros.data_ptr(), 0, zeros.nbytes());
  return zeros;
}

ImageSize CanvasFor(std::span<const Scene> scenes, const MaskRcnnConfig& config, Shapes shapes) {
  const int shorter = config.input().min_size();
  const int longer = config.input().max_size();
  ImageSize canvas;
  for (const Scene& scene : scenes) {
    const ImageSize size = shapes == Shapes::kTight               ? scene.transform.size
                           : IsPortrait(scene.transform.original) ? ImageSize{shorter, longer}
                                                                  : ImageSize{longer, shorter};
    canvas = {std::max(canvas.width, size.width), std::max(canvas.height, size.height)};
  }
  const int unit = kFinestStride << (config.model().backbone().blocks_size() - 1);
  return {static_cast<int>(RoundUp(canvas.width, unit)),
          static_cast<int>(RoundUp(canvas.height, unit))};
}

void AddPixels(std::span<const Scene> scenes, ImageSize canvas, bool antialias, Batch& batch) {
  const int64_t count = scenes.size();
  const torch::Tensor pixels = Zeros({count, canvas.height, canvas.width, 3}, torch::kByte);
  std::vector<float> sizes;
  std::vector<int32_t> originals;
  for (int64_t i = 0; i < count; ++i) {
    const InputTransform& transform = scenes[i].transform;
    Image scaled(transform.size);
    Resize(scenes[i].image, {0, 0, 1.0 * transform.original.width, 1.0 * transform.original.height},
           transform.size, {antialias, transform.mirrored}, scaled.row(0));
    for (int y = 0; y < transform.size.height; ++y) {
      std::copy_n(scaled.row(y), scaled.row_bytes(),
                  pixels.data_ptr<uint8_t>() + i * pixels.stride(0) + y * pixels.stride(1));
    }
    sizes.insert(sizes.end(), {1.0f * transform.size.width, 1.0f * transform.size.height});
    originals.insert(originals.end(), {transform.original.width, transform.original.height});
  }
  batch.tensors["pixels"] = pixels;
  batch.tensors["sizes"] = torch::tensor(sizes, torch::kFloat).view({count, 2});
  batch.tensors["original"] = torch::tensor(originals, torch::kInt).view({count, 2});
}

// The padded sizes of a batch's target tensors: G, P, E and S in batcher.h.
struct Capacity {
  int64_t objects = 1;
  int64_t parts = 1;
  int64_t edges = 1;
  int64_t edges_of_object = 1;
};

Capacity CapacityFor(std::span<const Scene> scenes, const MaskRcnnConfig& config, Shapes shapes) {
  Capacity capacity;
  for (const Scene& scene : scenes) {
    int64_t edges = 0;
    for (const Target& target : scene.targets) {
      capacity.parts = std::max(capacity.parts, std::ssize(target.parts));
      const int64_t before = edges;
      for (const auto& part : target.parts) edges += part.size();
      capacity.edges_of_object = std::max(capacity.edges_of_object, edges - before);
    }
    capacity.objects = std::max(capacity.objects, std::ssize(scene.targets));
    capacity.edges = std::max(capacity.edges, edges);
  }
  if (shapes == Shapes::kTight) return capacity;
  const int64_t usual_edges = int64_t{12} * config.input().max_size();
  // The outline of a bitmap has an edge for each step of its border.
  const bool bitmaps = config.model().mask_head().targets() == MaskHeadConfig::bitmaps;
  const int64_t usual_of_object = std::max<int64_t>(usual_edges / (bitmaps ? 4 : 16), 256);
  return {RoundUp(capacity.objects, kObjectSlotMultiple), RoundUp(capacity.parts, 32),
          RoundUp(capacity.edges, usual_edges), RoundUp(capacity.edges_of_object, usual_of_object)};
}

void AddObjects(std::span<const Scene> scenes, Capacity capacity, const Labels& known,
                Batch& batch) {
  const int64_t count = scenes.size();
  const auto add = [&](const char* name, torch::IntArrayRef shape, torch::Dtype type) {
    return (batch.tensors[name] = Zeros(shape, type)).data_ptr();
  };
  auto* boxes = static_cast<Corners*>(add("boxes", {count, capacity.objects, 4}, torch::kFloat));
  auto* labels = static_cast<int64_t*>(add("labels", {count, capacity.objects}, torch::kLong));
  auto* counts = static_cast<int32_t*>(add("counts", {count}, torch::kInt));
  auto* edges = static_cast<Corners*>(add("edges", {count, capacity.edges, 4}, torch::kFloat));
  add("edge_slots", {count, capacity.edges_of_object}, torch::kByte);
  auto* starts = static_cast<int32_t*>(
      add("starts", {count, capacity.objects, capacity.parts + 1}, torch::kInt));
  for (int64_t i = 0; i < count; ++i) {
    counts[i] = scenes[i].targets.size();
    int32_t used = 0;
    for (int64_t slot = i * capacity.objects; const Target& target : scenes[i].targets) {
      boxes[slot] = target.box;
      labels[slot] = known.LabelOf(target.category_id);
      for (size_t part = 0; std::cmp_less_equal(part, capacity.parts); ++part) {
        starts[slot * (capacity.parts + 1) + part] = used;
        if (part >= target.parts.size()) continue;
        std::ranges::copy(target.parts[part], edges + i * capacity.edges + used);
        used += target.parts[part].size();
      }
      ++slot;
    }
  }
}

}  // namespace

Batch MakeBatch(std::span<const Scene> scenes, const MaskRcnnConfig& config, const Labels& labels,
                Shapes shapes) {
  std::vector<int64_t> ids;
  ids.reserve(scenes.size());
  for (const Scene& scene : scenes) ids.push_back(scene.id);
  Batch batch = {.ids = torch::tensor(ids, torch::kLong)};
  AddPixels(scenes, CanvasFor(scenes, config, shapes), config.input().antialias(), batch);
  AddObjects(scenes, CapacityFor(scenes, config, shapes), labels, batch);
  return batch;
}

}  // namespace trainmark::maskrcnn
