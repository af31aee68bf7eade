#include "common/kernels/convolution/cpu_patches.h"

#include <algorithm>

namespace trainmark::cpu {
namespace {

// Calls `visit(offset in patches, offset in input, length)` for each row of each patch, leaving out
// any padding. For a patch that includes padding, first calls `padded(offset in patches)`.
template <typename Visit, typename Padded>
void ForEachRun(const ConvolutionShape& shape, int64_t begin, int64_t end, Visit visit,
                Padded padded) {
  const auto& [in_height, in_width, channels] = shape.in;
  int64_t image = begin / shape.out.pixels();
  int64_t y = begin % shape.out.pixels() / shape.out.width;
  int64_t x = begin % shape.out.width;
  for (int64_t patch = 0; patch < (end - begin) * shape.patch_size(); patch += shape.patch_size()) {
    const int64_t top = y * shape.stride - shape.pad_top;
    const int64_t left = x * shape.stride - shape.pad_left;
    const int64_t first_row = std::max<int64_t>(-top, 0);
    const int64_t first_column = std::max<int64_t>(-left, 0);
    const int64_t rows = std::min(shape.kernel, in_height - top) - first_row;
    const int64_t columns = std::min(shape.kernel, in_width - left) - first_column;
    if (rows < shape.kernel || columns < shape.kernel) padded(patch);
    for (int64_t row = first_row; row < first_row + rows && columns > 0; ++row) {
      visit(patch + (row * shape.kernel + first_column) * channels,
            ((image * in_height + top + row) * in_width + left + first_column) * channels,
            columns * channels);
    }
    if (++x < shape.out.width) continue;
    x = 0;
    if (++y < shape.out.height) continue;
    y = 0;
    ++image;
  }
}

}  // namespace

void GatherPatches(const ConvolutionShape& shape, const void* input, int64_t begin, int64_t end,
                   void* patches) {
  const int64_t bytes = shape.bfloat16 ? 2 : 4;
  const auto* in = static_cast<const char*>(input);
  auto* out = static_cast<char*>(patches);
  ForEachRun(
      shape, begin, end,
      [&](int64_t to, int64_t from, int64_t length) {
        std::copy_n(in + from * bytes, length * bytes, out + to * bytes);
      },
      [&](int64_t patch) { std::fill_n(out + patch * bytes, shape.patch_size() * bytes, 0); });
}

void ScatterPatches(const ConvolutionShape& shape, const float* patches, int64_t begin, int64_t end,
                    float* input) {
  ForEachRun(
      shape, begin, end,
      [&](int64_t from, int64_t to, int64_t length) {
        for (int64_t i = 0; i < length; ++i) input[to + i] += patches[from + i];
      },
      [](int64_t /*patch*/) {});
}

}  // namespace trainmark::cpu
