#include "common/kernels/convolution/cpu.h"

#include <algorithm>

#include "common/base/parallel.h"
#include "common/kernels/convolution/cpu_patches.h"
#include "common/kernels/convolution/cpu_winograd.h"
#include "common/kernels/cpu/gemm.h"
#include "common/kernels/cpu/round_rows.h"
#include "common/kernels/cpu/rounded_product.h"
#include "common/kernels/cpu/scratch.h"
#include "common/kernels/cpu/weight_gradient.h"

namespace trainmark::cpu {
namespace {

// The weight of a tap (a place in the kernel), an input channel and an output channel is at
// `data + tap * tap_stride + in * in_stride + out * out_stride`.
struct Filter {
  const float* data;
  int64_t tap_stride;
  int64_t in_stride;
  int64_t out_stride;
};

// The number of patches that are multiplied at a time.
int64_t PatchesPerBlock(const ConvolutionShape& shape) {
  return std::clamp<int64_t>(32768 / shape.patch_size() / 6 * 6, 96, 768);
}

// Packs the panel of weights for the output channels from `first` on.
void PackFilter(const ConvolutionShape& shape, const Filter& filter, int64_t first, int64_t count,
                float* panel) {
  for (int64_t tap = 0; tap < shape.kernel * shape.kernel; ++tap) {
    const float* corner = filter.data + tap * filter.tap_stride + first * filter.out_stride;
    PackPanels({corner, filter.in_stride, filter.out_stride}, shape.in.channels, count,
               panel + tap * shape.in.channels * PanelWidth());
  }
}

void ApplyInBfloat16(const ConvolutionShape& shape, const void* input, const Filter& filter,
                     uint16_t* output) {
  const int64_t depth = shape.patch_size() / 2;
  const int64_t columns = shape.out.channels;
  const int64_t width = PanelWidth();
  const Scratch panels(depth * RoundUp(columns, width));
  ParallelForChunks(columns, width, [&](int64_t begin, int64_t end) {
    float* exact = ThreadScratch(3 * depth * width);
    auto* rounded = reinterpret_cast<uint16_t*>(exact + 2 * depth * width);
    PackFilter(shape, filter, begin, end - begin, exact);
    RoundRows(exact, 2 * depth, width, rounded, width);
    PackPairPanels(rounded, width, 2 * depth, width, panels.data() + begin * depth);
  });
  // Weights that do not fit in the cache are read again for each block, so use larger blocks for
  // them.
  const int64_t block = ColumnsInCache(depth) < columns ? 256 : 128;
  ParallelForChunks(shape.images * shape.out.pixels(), block, [&](int64_t begin, int64_t end) {
    float* gathered = ThreadScratch(block * depth + kRowsToRound * columns);
    const float* patches = gathered;
    if (shape.pointwise()) {
      patches = static_cast<const float*>(input) + begin * depth;
    } else {
      GatherPatches(shape, input, begin, end, gathered);
    }
    MultiplyAndRound({patches, depth}, panels.data(),
                     {end - begin, depth, columns, gathered + block * depth, columns,
                      /*accumulate=*/false, /*bfloat16_pairs=*/true},
                     output + begin * columns, columns);
  });
}

void Apply(const ConvolutionShape& shape, const void* input, const Filter& filter, void* output) {
  if (shape.bfloat16 && !SuitsWinograd(shape)) {
    return ApplyInBfloat16(shape, input, filter, static_cast<uint16_t*>(output));
  }
  const int64_t depth = shape.patch_size();
  const int64_t columns = shape.out.channels;
  const int64_t width = PanelWidth();
  const Scratch panels(depth * RoundUp(columns, width));
  ParallelForChunks(columns, width, [&](int64_t begin, int64_t end) {
    PackFilter(shape, filter, begin, end - begin, panels.data() + begin * depth);
  });
  if (SuitsWinograd(shape)) return WinogradConvolve(shape, input, panels.data(), output);

  const int64_t pixels = shape.images * shape.out.pixels();
  ParallelForChunks(pixels, PatchesPerBlock(shape), [&](int64_t begin, int64_t end) {
    const float* patches = static_cast<const float*>(input) + begin * shape.in.channels;
    if (!shape.pointwise()) {
      float* gathered = ThreadScratch((end - begin) * depth);
      GatherPatches(shape, input, begin, end, gathered);
      patches = gathered;
    }
    Multiply({patches, depth}, panels.data(),
             {end - begin, depth, columns, static_cast<float*>(output) + begin * columns, columns});
  });
}

// Computes each patch's gradient, and adds it to the input pixels that the patch covers. Patches
// overlap, so each task handles whole images.
void StridedInputGradient(const ConvolutionShape& shape, const float* output_gradient,
                          const float* weights, float* input_gradient) {
  const int64_t depth = shape.out.channels;
  const int64_t columns = shape.patch_size();
  const Scratch panels(depth * RoundUp(columns, PanelWidth()));
  ParallelForChunks(columns, 8 * PanelWidth(), [&](int64_t begin, int64_t end) {
    PackPanels({weights + begin, columns}, depth, end - begin, panels.data() + begin * depth);
  });
  const int64_t block = PatchesPerBlock(shape);
  const int64_t images_per_task = std::max<int64_t>(block / shape.out.pixels(), 1);
  const int64_t image_size = shape.in.pixels() * shape.in.channels;
  ParallelForChunks(shape.images, images_per_task, [&](int64_t first_image, int64_t end_image) {
    std::fill(input_gradient + first_image * image_size, input_gradient + end_image * image_size,
              0);
    float* patches = ThreadScratch(block * columns);
    const int64_t last = end_image * shape.out.pixels();
    for (int64_t begin = first_image * shape.out.pixels(); begin < last; begin += block) {
      const int64_t end = std::min(begin + block, last);
      Multiply({output_gradient + begin * depth, depth}, panels.data(),
               {end - begin, depth, columns, patches, columns});
      ScatterPatches(shape, patches, begin, end, input_gradient);
    }
  });
}

// At stride 1 the input's gradient is also a convolution, with the kernel rotated by 180 degrees.
// Returns the shape of that convolution.
ConvolutionShape Reversed(ConvolutionShape shape) {
  std::swap(shape.in, shape.out);
  shape.pad_top = shape.kernel - 1 - shape.pad_top;
  shape.pad_left = shape.kernel - 1 - shape.pad_left;
  return shape;
}

// Packs the matrix that starts at `array[first]`, whose elements are float or bfloat16.
void PackActivations(const ConvolutionShape& shape, const void* array, int64_t first,
                     int64_t row_stride, int64_t rows, int64_t columns, float* panels) {
  if (shape.bfloat16) {
    PackPairPanels(static_cast<const uint16_t*>(array) + first, row_stride, rows, columns, panels);
  } else {
    PackPanels({static_cast<const float*>(array) + first, row_stride}, rows, columns, panels);
  }
}

}  // namespace

bool CanConvolve(const ConvolutionShape& shape) {
  if (!shape.bfloat16) return true;
  if (UsesAmx())
    return shape.stride == 1 && shape.in.channels % 2 == 0 && shape.out.channels % 2 == 0;
  return SuitsWinograd(shape) && SuitsWinograd(Reversed(shape));
}

void Convolve(const ConvolutionShape& shape, const void* input, const float* weights,
              void* output) {
  Apply(shape, input, {weights, shape.in.channels, 1, shape.patch_size()}, output);
}

void ConvolutionInputGradient(const ConvolutionShape& shape, const void* output_gradient,
                              const float* weights, void* input_gradient) {
  if (shape.stride > 1) {
    return StridedInputGradient(shape, static_cast<const float*>(output_gradient), weights,
                                static_cast<float*>(input_gradient));
  }
  const float* last_tap = weights + shape.patch_size() - shape.in.channels;
  Apply(Reversed(shape), output_gradient, {last_tap, -shape.in.channels, shape.patch_size(), 1},
        input_gradient);
}

void ConvolutionWeightGradient(const ConvolutionShape& shape, const void* output_gradient,
                               const void* input, float* weight_gradient) {
  if (SuitsWinograd(shape)) {
    return WinogradWeightGradient(shape, output_gradient, input, weight_gradient);
  }
  constexpr int64_t kBlock = 192;
  constexpr int64_t kMaxChannels = 512;
  const int64_t columns = shape.patch_size();
  const int64_t patches_size = kBlock * RoundUp(columns, PanelWidth());
  const auto sum = [&](const GradientPart& part) {
    float* gathered = ThreadScratch(2 * patches_size + kBlock * kMaxChannels);
    float* patch_panels = gathered + patches_size;
    float* gradient_panels = patch_panels + patches_size;
    const int64_t per_float = shape.bfloat16 ? 2 : 1;
    for (int64_t begin = part.begin; begin < part.end; begin += kBlock * per_float) {
      const int64_t pixels = std::min(kBlock * per_float, part.end - begin);
      if (shape.pointwise()) {
        PackActivations(shape, input, begin * columns, columns, pixels, columns, patch_panels);
      } else {
        GatherPatches(shape, input, begin, begin + pixels, gathered);
        PackActivations(shape, gathered, 0, columns, pixels, columns, patch_panels);
      }
      PackActivations(shape, output_gradient, begin * shape.out.channels + part.first_channel,
                      shape.out.channels, pixels, part.channels, gradient_panels);
      MultiplyTransposed(
          gradient_panels, patch_panels,
          {part.channels, DivideRoundingUp(pixels, per_float), columns, part.sums, columns,
           /*accumulate=*/begin > part.begin, /*bfloat16_pairs=*/shape.bfloat16});
    }
  };
  SumWeightGradient(shape, shape.images * shape.out.pixels(), kMaxChannels, sum, weight_gradient);
}

}  // namespace trainmark::cpu
