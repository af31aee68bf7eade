#include "workloads/maskrcnn/kernels/cpu_roi_align.h"

#include <algorithm>

#include "common/kernels/cpu/scratch.h"
#include "common/kernels/cpu/targets.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "workloads/maskrcnn/kernels/cpu_roi_align.cc"
#include "hwy/foreach_target.h"
#include "hwy/highway.h"

#include "common/kernels/cpu/vectors-inl.h"

HWY_BEFORE_NAMESPACE();
namespace trainmark::maskrcnn::cpu::HWY_NAMESPACE {
namespace {

using namespace trainmark::cpu::HWY_NAMESPACE;  // NOLINT(google-build-using-namespace)
using trainmark::cpu::ThreadScratch;

// Adds `weight` times pixel number `from` of `array` to `sum`, for all channels.
HWY_INLINE void AddPixel(float weight, const void* array, int64_t from, PixelFormat format,
                         float* sum) {
  if (weight == 0) return;
  const Vector weights = hn::Set(kFloats, weight);
  for (int64_t i = 0; i < format.channels; i += kLanes) {
    const Vector values = Load(format.bfloat16, array, from * format.channels + i);
    hn::Store(hn::MulAdd(weights, values, hn::Load(kFloats, sum + i)), kFloats, sum + i);
  }
}

HWY_INLINE void StorePixels(const float* sums, int64_t count, PixelFormat format, void* array,
                            int64_t first) {
  for (int64_t i = 0; i < count * format.channels; i += kLanes) {
    Store(format.bfloat16, hn::Load(kFloats, sums + i), array, first * format.channels + i);
  }
}

// Adds one row of a level to a row of bins.
HWY_INLINE void AddRow(float weight, const LevelView& level, int64_t row, const BinAxis& columns,
                       PixelFormat format, float* sums) {
  for (int bin = 0; bin < columns.bins && weight != 0; ++bin, sums += format.channels) {
    for (int sample = 0; sample < columns.samples; ++sample) {
      const Tap x = columns.At(bin, sample);
      AddPixel(weight * x.low_weight, level.data, row * level.width + x.low, format, sums);
      AddPixel(weight * x.high_weight, level.data, row * level.width + x.high, format, sums);
    }
  }
}

void PoolRegion(std::span<const LevelView> levels, const RegionsView& regions, int region,
                PixelFormat format) {
  const int bins = regions.bins;
  float* sums = ThreadScratch(bins * format.channels);
  for (int bin = 0; bin < bins; ++bin) {
    std::fill_n(sums, bins * format.channels, 0.0f);
    for (int sample = 0; sample < regions.samples && regions.levels[region] >= 0; ++sample) {
      const LevelView& level = levels[regions.levels[region]];
      const BinAxis columns = regions.Columns(region, level);
      const Tap y = regions.Rows(region, level).At(bin, sample);
      const int64_t top = regions.images[region] * level.height;
      AddRow(y.low_weight, level, top + y.low, columns, format, sums);
      AddRow(y.high_weight, level, top + y.high, columns, format, sums);
    }
    StorePixels(sums, bins, format, regions.pooled, (int64_t{region} * bins + bin) * bins);
  }
}

// The backward pass of AddRow.
HWY_INLINE void SpreadBins(float weight, const RegionsView& set, int64_t row_of_bins,
                           const BinAxis& columns, PixelFormat format, float* sums) {
  for (int bin = 0; bin < columns.bins && weight != 0; ++bin) {
    for (int sample = 0; sample < columns.samples; ++sample) {
      const Tap x = columns.At(bin, sample);
      const int64_t from = row_of_bins * columns.bins + bin;
      AddPixel(weight * x.low_weight, set.pooled, from, format, sums + x.low * format.channels);
      AddPixel(weight * x.high_weight, set.pooled, from, format, sums + x.high * format.channels);
    }
  }
}

void GatherRowGradient(const LevelView& level, std::span<const RegionsView> sets, LevelRow row,
                       PixelFormat format) {
  float* sums = ThreadScratch(level.width * format.channels);
  std::fill_n(sums, level.width * format.channels, 0.0f);
  for (const RegionsView& set : sets) {
    for (int64_t region = set.starts[row.image]; region < set.starts[row.image + 1]; ++region) {
      if (set.levels[region] != row.level) continue;
      const BinAxis rows = set.Rows(region, level);
      for (int bin = rows.FirstBin(row.y); bin < rows.EndBin(row.y); ++bin) {
        SpreadBins(rows.WeightOf(row.y, bin), set, region * set.bins + bin,
                   set.Columns(region, level), format, sums);
      }
    }
  }
  StorePixels(sums, level.width, format, level.data,
              (int64_t{row.image} * level.height + row.y) * level.width);
}

}  // namespace
}  // namespace trainmark::maskrcnn::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace trainmark::maskrcnn::cpu {

HWY_EXPORT(PoolRegion);
HWY_EXPORT(GatherRowGradient);

void PoolRegion(std::span<const LevelView> levels, const RegionsView& regions, int region,
                PixelFormat format) {
  HWY_DYNAMIC_DISPATCH(PoolRegion)(levels, regions, region, format);
}

void GatherRowGradient(const LevelView& level, std::span<const RegionsView> sets, LevelRow row,
                       PixelFormat format) {
  HWY_DYNAMIC_DISPATCH(GatherRowGradient)(level, sets, row, format);
}

}  // namespace trainmark::maskrcnn::cpu
#endif
