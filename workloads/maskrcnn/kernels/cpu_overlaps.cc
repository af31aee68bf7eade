#include "workloads/maskrcnn/kernels/cpu_overlaps.h"

#include <algorithm>
#include <bit>
#include <cstdint>

#include "common/kernels/cpu/scratch.h"
#include "common/kernels/cpu/targets.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "workloads/maskrcnn/kernels/cpu_overlaps.cc"
#include "hwy/foreach_target.h"
#include "hwy/highway.h"

HWY_BEFORE_NAMESPACE();
namespace trainmark::maskrcnn::cpu::HWY_NAMESPACE {
namespace {

// Stores boxes as one array per coordinate, so that the compiler can vectorise loops over them.
class Columns {
 public:
  explicit Columns(int capacity)
      : capacity_(capacity), data_(trainmark::cpu::ThreadScratch(4 * capacity)) {}

  HWY_INLINE Corners operator[](int64_t i) const {
    return {data_[i], data_[capacity_ + i], data_[2 * capacity_ + i], data_[3 * capacity_ + i]};
  }

  HWY_INLINE void Set(int64_t i, Corners box) {
    data_[i] = box.x0;
    data_[capacity_ + i] = box.y0;
    data_[2 * capacity_ + i] = box.x1;
    data_[3 * capacity_ + i] = box.y1;
  }

 private:
  int64_t capacity_;
  float* data_;
};

void Nms(std::span<const Corners> boxes, float side_offset, float threshold, bool* kept) {
  constexpr int kSurvivorsPerCheck = 128;
  Columns survivors(boxes.size());
  int count = 0;
  for (size_t i = 0; i < boxes.size(); ++i) {
    for (int first = 0; first < count && kept[i]; first += kSurvivorsPerCheck) {
      int overlapping = 0;
      for (int j = first; j < std::min(first + kSurvivorsPerCheck, count); ++j) {
        overlapping += Iou(survivors[j], boxes[i], side_offset) > threshold ? 1 : 0;
      }
      kept[i] = overlapping == 0;
    }
    if (kept[i]) survivors.Set(count++, boxes[i]);
  }
}

void FindBestObjects(std::span<const Corners> boxes, std::span<const Corners> objects,
                     float side_offset, BestObjects& HWY_RESTRICT best, float* largest) {
  Columns columns(boxes.size());
  for (size_t i = 0; i < boxes.size(); ++i) columns.Set(i, boxes[i]);
  std::ranges::fill(best.overlap, -1);
  std::ranges::fill(best.object, 0);
  for (int object = 0; const Corners box : objects) {
    // Non-negative floats are ordered like their bit patterns, and an integer maximum vectorises.
    int32_t most = 0;
    for (size_t i = 0; i < boxes.size(); ++i) {
      const float overlap = Iou(columns[i], box, side_offset);
      best.object[i] = overlap > best.overlap[i] ? object : best.object[i];
      best.overlap[i] = overlap > best.overlap[i] ? overlap : best.overlap[i];
      most = std::max(most, std::bit_cast<int32_t>(overlap));
    }
    largest[object++] = std::bit_cast<float>(most);
  }
}

}  // namespace
}  // namespace trainmark::maskrcnn::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace trainmark::maskrcnn::cpu {

HWY_EXPORT(Nms);
HWY_EXPORT(FindBestObjects);

void Nms(std::span<const Corners> boxes, float side_offset, float threshold, bool* kept) {
  HWY_DYNAMIC_DISPATCH(Nms)(boxes, side_offset, threshold, kept);
}

void FindBestObjects(std::span<const Corners> boxes, std::span<const Corners> objects,
                     float side_offset, BestObjects& best, float* largest) {
  HWY_DYNAMIC_DISPATCH(FindBestObjects)(boxes, objects, side_offset, best, largest);
}

}  // namespace trainmark::maskrcnn::cpu
#endif
