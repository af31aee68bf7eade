#include "common/kernels/convolution/cpu_winograd_transforms.h"

#include "common/base/parallel.h"
#include "common/kernels/convolution/cpu_winograd_matrices.h"
#include "common/kernels/cpu/targets.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "common/kernels/convolution/cpu_winograd_transforms.cc"
#include "hwy/foreach_target.h"
#include "hwy/highway.h"

#include "common/kernels/cpu/vectors-inl.h"

HWY_BEFORE_NAMESPACE();
namespace trainmark::cpu::HWY_NAMESPACE {
namespace {

// Returns the dot product of `factors` and `terms`. The factors are constants, so unrolling removes
// the branches and the zero terms.
template <size_t kSize>
HWY_INLINE Vector Combine(const std::array<float, kSize>& factors, const Vector (&terms)[kSize]) {
  Vector sum = hn::Set(kFloats, -0.0f);
#pragma unroll
  for (int i = kSize - 1; i >= 0; --i) {
    if (factors[i] == 1) {
      sum = hn::Add(sum, terms[i]);
    } else if (factors[i] != 0) {
      sum = hn::MulAdd(hn::Set(kFloats, factors[i]), terms[i], sum);
    }
  }
  return sum;
}

// Computes M X M' for a vector of channels, with `load(row, column)` and `store(row, column, v)`.
template <const auto& kMatrix, typename Source, typename Sink>
HWY_INLINE void Transform(Source load, Sink store) {
  constexpr int kOut = kMatrix.size();
  constexpr int kIn = kMatrix[0].size();
  Vector half[kOut][kIn];
#pragma unroll
  for (int column = 0; column < kIn; ++column) {
    Vector terms[kIn];
#pragma unroll
    for (int row = 0; row < kIn; ++row) terms[row] = load(row, column);
#pragma unroll
    for (int row = 0; row < kOut; ++row) half[row][column] = Combine(kMatrix[row], terms);
  }
#pragma unroll
  for (int i = 0; i < kOut * kOut; ++i) {
    store(i / kOut, i % kOut, Combine(kMatrix[i % kOut], half[i / kOut]));
  }
}

// The vector of channels that starts at `channel`, in one row of each point's matrix.
class PointVectors {
 public:
  PointVectors(const Points& points, int64_t row, int64_t channel)
      : first_(points.data + row * points.row_stride + channel / kPanelWidth * points.panel_stride +
               channel % kPanelWidth),
        stride_(points.point_stride) {}

  HWY_INLINE Vector operator()(int row, int column) const {
    return hn::LoadU(kFloats, first_ + (row * 6 + column) * stride_);
  }
  HWY_INLINE void operator()(int row, int column, Vector value) const {
    hn::StoreU(value, kFloats, first_ + (row * 6 + column) * stride_);
  }

 private:
  float* first_;
  int64_t stride_;
};

// The array offsets of the kSide x kSide pixels that start at a tile's corner. A pixel outside the
// image has the offset kOutside.
template <int kSide>
struct Window {
  static constexpr int64_t kOutside = -1;

  Window(const ConvolutionShape& shape, int64_t tile, ConvolutionShape::Side side,
         int64_t pad_top = 0, int64_t pad_left = 0)
      : to_next_tile(kTileSide * side.channels) {
    const int64_t across = DivideRoundingUp(shape.out.width, kTileSide);
    const int64_t down = DivideRoundingUp(shape.out.height, kTileSide);
    const int64_t image = tile / (across * down) * side.pixels();
    const int64_t top = tile / across % down * kTileSide - pad_top;
    const int64_t left = tile % across * kTileSide - pad_left;
    for (int64_t y = top; y < top + kSide; ++y) {
      for (int64_t x = left; x < left + kSide; ++x) {
        const bool inside = y >= 0 && y < side.height && x >= 0 && x < side.width;
        pixels[y - top][x - left] =
            inside ? (image + y * side.width + x) * side.channels : kOutside;
      }
    }
  }

  int64_t to_next_tile;
  int64_t pixels[kSide][kSide];
};

template <const auto& kMatrix, int kSide>
HWY_INLINE void TransformWindow(const Window<kSide>& window, bool bfloat16, const void* array,
                                int64_t first_channel, int64_t channels, const Points& points,
                                int64_t tile_row) {
  for (int64_t channel = 0; channel < channels; channel += kLanes) {
    const auto load = [&](int row, int column) HWY_ATTR {
      const int64_t pixel = window.pixels[row][column];
      if (pixel == window.kOutside) return hn::Zero(kFloats);
      return LoadAndPrefetch(bfloat16, array, pixel + first_channel + channel, window.to_next_tile);
    };
    Transform<kMatrix>(load, PointVectors(points, tile_row, channel));
  }
}

void TransformInput(const ConvolutionShape& shape, const void* input, TileRange tiles,
                    const Points& points) {
  for (int64_t tile = tiles.begin; tile < tiles.end; ++tile) {
    const Window<6> window(shape, tile, shape.in, shape.pad_top, shape.pad_left);
    TransformWindow<winograd::kFromInput>(window, shape.bfloat16, input, 0, shape.in.channels,
                                          points, tile - tiles.begin);
  }
}

void TransformOutputGradient(const ConvolutionShape& shape, const void* gradient,
                             int64_t first_channel, int64_t channels, TileRange tiles,
                             const Points& points) {
  for (int64_t tile = tiles.begin; tile < tiles.end; ++tile) {
    const Window<kTileSide> window(shape, tile, shape.out);
    TransformWindow<winograd::kFromOutputGradient>(window, shape.bfloat16, gradient, first_channel,
                                                   channels, points, tile - tiles.begin);
  }
}

void RecoverOutput(const ConvolutionShape& shape, const Points& points, TileRange tiles,
                   void* output) {
  for (int64_t tile = tiles.begin; tile < tiles.end; ++tile) {
    const Window<kTileSide> window(shape, tile, shape.out);
    for (int64_t channel = 0; channel < shape.out.channels; channel += kLanes) {
      const auto store = [&](int row, int column, Vector value) HWY_ATTR {
        const int64_t pixel = window.pixels[row][column];
        if (pixel != window.kOutside) Store(shape.bfloat16, value, output, pixel + channel);
      };
      Transform<winograd::kToOutput>(PointVectors(points, tile - tiles.begin, channel), store);
    }
  }
}

void TransformWeightPanel(const float* panel, int64_t in_channels, const Points& points) {
  for (int64_t i = 0; i < in_channels * kPanelWidth; i += kLanes) {
    const auto load = [&](int row, int column) HWY_ATTR {
      return hn::LoadU(kFloats, panel + (row * 3 + column) * in_channels * kPanelWidth + i);
    };
    Transform<winograd::kFromWeights>(load, PointVectors(points, i / kPanelWidth, i % kPanelWidth));
  }
}

void RecoverWeightGradient(const Points& points, int64_t out_channels, int64_t in_channels,
                           float* gradient) {
  for (int64_t out = 0; out < out_channels; ++out) {
    for (int64_t in = 0; in < in_channels; in += kLanes) {
      const auto store = [&](int row, int column, Vector value) HWY_ATTR {
        hn::StoreU(value, kFloats, gradient + (out * 9 + row * 3 + column) * in_channels + in);
      };
      Transform<winograd::kToWeightGradient>(PointVectors(points, out, in), store);
    }
  }
}

}  // namespace
}  // namespace trainmark::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace trainmark::cpu {

HWY_EXPORT(TransformInput);
HWY_EXPORT(RecoverOutput);
HWY_EXPORT(TransformWeightPanel);
HWY_EXPORT(TransformOutputGradient);
HWY_EXPORT(RecoverWeightGradient);

void TransformInput(const ConvolutionShape& shape, const void* input, TileRange tiles,
                    const Points& points) {
  HWY_DYNAMIC_DISPATCH(TransformInput)(shape, input, tiles, points);
}

void RecoverOutput(const ConvolutionShape& shape, const Points& points, TileRange tiles,
                   void* output) {
  HWY_DYNAMIC_DISPATCH(RecoverOutput)(shape, points, tiles, output);
}

void TransformWeightPanel(const float* panel, int64_t in_channels, const Points& points) {
  HWY_DYNAMIC_DISPATCH(TransformWeightPanel)(panel, in_channels, points);
}

void TransformOutputGradient(const ConvolutionShape& shape, const void* gradient,
                             int64_t first_channel, int64_t channels, TileRange tiles,
                             const Points& points) {
  HWY_DYNAMIC_DISPATCH(TransformOutputGradient)(shape, gradient, first_channel, channels, tiles,
                                                points);
}

void RecoverWeightGradient(const Points& points, int64_t out_channels, int64_t in_channels,
                           float* gradient) {
  HWY_DYNAMIC_DISPATCH(RecoverWeightGradient)(points, out_channels, in_channels, gradient);
}

}  // namespace trainmark::cpu
#endif
