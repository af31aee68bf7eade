#include "common/kernels/cpu/resample.h"

#include <algorithm>

#include "common/kernels/cpu/scratch.h"
#include "common/kernels/cpu/targets.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "common/kernels/cpu/resample.cc"
#include "hwy/foreach_target.h"
#include "hwy/highway.h"

HWY_BEFORE_NAMESPACE();
namespace trainmark::cpu::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

// The compiler vectorises the plain loops, once for each instruction set.

void BlendRows(const uint8_t* HWY_RESTRICT input, int64_t row_bytes, const float* weights,
               int count, int64_t size, float* HWY_RESTRICT blend) {
  for (int64_t i = 0; i < size; ++i) blend[i] = weights[0] * input[i];
  for (int tap = 1; tap < count; ++tap) {
    const float weight = weights[tap];
    const uint8_t* row = input + tap * row_bytes;
    if (weight == 0) continue;
    for (int64_t i = 0; i < size; ++i) blend[i] += weight * row[i];
  }
}

// Each pixel is stored as one four-lane vector, and the next pixel overwrites the fourth lane.
// kCount is the number of taps, or 0 to read that number from `taps`.
template <int kCount>
void BlendPixels(const float* HWY_RESTRICT row, const Taps& taps, float* HWY_RESTRICT output) {
  constexpr hn::FixedTag<float, 4> kPixel;
  const int count = kCount > 0 ? kCount : taps.count;
  const float* weights = taps.weights.data();
  for (const int first : taps.first) {
    auto sum = hn::Set(kPixel, 0.5f);
    for (int tap = 0; tap < count; ++tap) {
      sum =
          hn::MulAdd(hn::Set(kPixel, *weights++), hn::LoadU(kPixel, row + 3 * (first + tap)), sum);
    }
    hn::StoreU(sum, kPixel, output);
    output += 3;
  }
}

void Resample(const uint8_t* input, int64_t input_row_bytes, const Taps& rows, const Taps& columns,
              uint8_t* HWY_RESTRICT output) {
  static constexpr void (*kByCount[])(const float*, const Taps&, float*) = {
      BlendPixels<0>, BlendPixels<1>, BlendPixels<2>, BlendPixels<3>, BlendPixels<4>};
  const int64_t input_size = 3 * (std::ranges::max(columns.first) + columns.count);
  const int64_t output_size = 3 * columns.first.size();
  float* blend = ThreadScratch(input_size + output_size + 2);
  float* pixels = blend + input_size + 1;
  blend[input_size] = 0;
  for (size_t y = 0; y < rows.first.size(); ++y, output += output_size) {
    BlendRows(input + rows.first[y] * input_row_bytes, input_row_bytes,
              &rows.weights[y * rows.count], rows.count, input_size, blend);
    kByCount[columns.count < std::size(kByCount) ? columns.count : 0](blend, columns, pixels);
    for (int64_t i = 0; i < output_size; ++i) output[i] = static_cast<int>(pixels[i]);
  }
}

}  // namespace
}  // namespace trainmark::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace trainmark::cpu {

HWY_EXPORT(Resample);

void Resample(const uint8_t* input, int64_t input_row_bytes, const Taps& rows, const Taps& columns,
              uint8_t* output) {
  HWY_DYNAMIC_DISPATCH(Resample)(input, input_row_bytes, rows, columns, output);
}

}  // namespace trainmark::cpu
#endif
