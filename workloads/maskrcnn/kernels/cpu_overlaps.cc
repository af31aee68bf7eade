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

// Boxes with an array for each coordinate, so that the compiler vectorises loops over them.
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

void Suppress(std::span<const Corners> boxes, float extra, float threshold, bool* kept) {
  constexpr int kBetweenLooks = 128;
  Columns survivors(boxes.size());
  int count = 0;
  for (size_t i = 0; i < boxes.size(); ++i) {
    for (int first = 0; first < count && kept[i]; first += kBetweenLooks) {
      int clashes = 0;
      for (int j = first; j < std::min(first + kBetweenLooks, count); ++j) {
        clashes += Overlap(survivors[j], boxes[i], extra) > threshold ? 1 : 0;
      }
      kept[i] = clashes == 0;
    }
    if (kept[i]) survivors.Set(count++, boxes[i]);
  }
}

void FindBestObjects(std::span<const Corners> boxes, std::span<const Corners> objects, float extra,
                     BestObjects& HWY_RESTRICT best, float* largest) {
  Columns columns(boxes.size());
  for (size_t i = 0; i < boxes.size(); ++i) columns.Set(i, boxes[i]);
  std::ranges::fill(best.overlap, -1);
  std::ranges::fill(best.object, 0);
  for (int object = 0; const Corners box : objects) {
    // Floats that are not negative are ordered as their bits are, which vectorises.
    int32_t most = 0;
    for (size_t i = 0; i < boxes.size(); ++i) {
      const float overlap = Overlap(columns[i], box, extra);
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

HWY_EXPORT(Suppress);
HWY_EXPORT(FindBestObjects);

void Suppress(std::span<const Corners> boxes, float extra, float threshold, bool* kept) {
  HWY_DYNAMIC_DISPATCH(Suppress)(boxes, extra, threshold, kept);
}

void FindBestObjects(std::span<const Corners> boxes, std::span<const Corners> objects, float extra,
                     BestObjects& best, float* largest) {
  HWY_DYNAMIC_DISPATCH(FindBestObjects)(boxes, objects, extra, best, largest);
}

}  // namespace trainmark::maskrcnn::cpu
#endif
