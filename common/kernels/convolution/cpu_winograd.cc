#include "common/kernels/convolution/cpu_winograd.h"

#include <algorithm>

#include "common/base/parallel.h"
#include "common/kernels/convolution/cpu_winograd_transforms.h"
#include "common/kernels/cpu/gemm.h"
#include "common/kernels/cpu/scratch.h"
#include "common/kernels/cpu/weight_gradient.h"

namespace trainmark::cpu {
namespace {

// Returns the distance in floats between the matrices of consecutive points. The extra cache line
// keeps the 36 matrices from mapping to the same cache sets.
int64_t PointStride(int64_t rows, int64_t columns) { return rows * columns + 16; }

Points AsRows(float* data, int64_t rows, int64_t columns) {
  return {data, PointStride(rows, columns), columns, PanelWidth()};
}

Points AsPanels(float* data, int64_t rows, int64_t columns) {
  return {data, PointStride(rows, columns), PanelWidth(), rows * PanelWidth()};
}

int64_t TileCount(const ConvolutionShape& shape) {
  return shape.images * DivideRoundingUp(shape.out.height, kTileSide) *
         DivideRoundingUp(shape.out.width, kTileSide);
}

}  // namespace

bool SuitsWinograd(const ConvolutionShape& shape) {
  if (shape.bfloat16 && UsesAmx()) return false;
  // Winograd's products are in fp32, which runs at half the rate of bfloat16. That leaves a smaller
  // gain to pay for the transforms and for partial tiles at the edges.
  if (shape.bfloat16 &&
      (std::min(shape.in.channels, shape.out.channels) < 64 || shape.out.pixels() < 100))
    return false;
  return shape.kernel == 3 && shape.stride == 1 && shape.in.channels % PanelWidth() == 0 &&
         shape.out.channels % PanelWidth() == 0 && TileCount(shape) >= 32;
}

void WinogradConvolve(const ConvolutionShape& shape, const void* input, const float* weight_panels,
                      void* output) {
  const int64_t depth = shape.in.channels;
  const int64_t columns = shape.out.channels;
  const Scratch memory(kPoints * PointStride(depth, columns));
  const Points weights = AsPanels(memory.data(), depth, columns);
  ParallelForChunks(columns, PanelWidth(), [&](int64_t first, int64_t /*end*/) {
    Points panel = weights;
    panel.data += first * depth;
    TransformWeightPanel(weight_panels + first * shape.patch_size(), depth, panel);
  });

  // A small block of tiles stays in the cache. A large block amortises reading the weights again
  // for each block, which matters when the weights are large.
  const int64_t block = std::min(RoundUp(std::clamp<int64_t>(depth / 4, 12, 96), 6),
                                 DivideRoundingUp(TileCount(shape), ThreadCount()));
  ParallelForChunks(TileCount(shape), block, [&](int64_t begin, int64_t end) {
    const int64_t tiles = end - begin;
    float* scratch =
        ThreadScratch(kPoints * (PointStride(tiles, depth) + PointStride(tiles, columns)));
    const Points inputs = AsRows(scratch, tiles, depth);
    const Points products = AsRows(inputs.at(kPoints), tiles, columns);
    TransformInput(shape, input, {begin, end}, inputs);
    for (int point = 0; point < kPoints; ++point) {
      Multiply({inputs.at(point), depth}, weights.at(point),
               {tiles, depth, columns, products.at(point), columns});
    }
    RecoverOutput(shape, products, {begin, end}, output);
  });
}

void WinogradWeightGradient(const ConvolutionShape& shape, const void* output_gradient,
                            const void* input, float* weight_gradient) {
  constexpr int64_t kBlock = 64;
  constexpr int64_t kMaxChannels = 128;
  const int64_t columns = shape.in.channels;
  const auto sum = [&](const GradientPart& part) {
    float* scratch = ThreadScratch(kPoints * (PointStride(part.channels, columns) +
                                              PointStride(kBlock, columns) +
                                              PointStride(kBlock, part.channels)));
    const Points sums = AsRows(scratch, part.channels, columns);
    for (int64_t begin = part.begin; begin < part.end; begin += kBlock) {
      const int64_t tiles = std::min(kBlock, part.end - begin);
      const Points inputs = AsPanels(sums.at(kPoints), tiles, columns);
      const Points gradients = AsPanels(inputs.at(kPoints), tiles, part.channels);
      TransformInput(shape, input, {begin, begin + tiles}, inputs);
      TransformOutputGradient(shape, output_gradient, part.first_channel, part.channels,
                              {begin, begin + tiles}, gradients);
      for (int point = 0; point < kPoints; ++point) {
        MultiplyTransposed(gradients.at(point), inputs.at(point),
                           {part.channels, tiles, columns, sums.at(point), columns,
                            /*accumulate=*/begin > part.begin});
      }
    }
    RecoverWeightGradient(sums, part.channels, columns, part.sums);
  };
  SumWeightGradient(shape, TileCount(shape), kMaxChannels, sum, weight_gradient);
}

}  // namespace trainmark::cpu
