// The changes of basis around Winograd's products. A tile of output is A'[(G w G') * (B' x B)]A for
// 3x3 weights w and 6x6 inputs x, where ' transposes and * multiplies each of 36 points.
// Channels come in multiples of PanelWidth().

#ifndef TRAINMARK_COMMON_KERNELS_CONVOLUTION_CPU_WINOGRAD_TRANSFORMS_H_
#define TRAINMARK_COMMON_KERNELS_CONVOLUTION_CPU_WINOGRAD_TRANSFORMS_H_

#include <cstdint>

#include "common/kernels/convolution/shape.h"

namespace trainmark::cpu {

inline constexpr int kTileSide = 4;
inline constexpr int kPoints = 36;

// A matrix for each point. The strides can describe plain rows as well as panels.
struct Points {
  float* data;
  int64_t point_stride;
  int64_t row_stride;
  int64_t panel_stride;

  float* at(int point) const { return data + point * point_stride; }
};

// Tiles are counted along rows, then through the images. Each is one row of a Points.
struct TileRange {
  int64_t begin;
  int64_t end;
};

void TransformInput(const ConvolutionShape& shape, const void* input, TileRange tiles,
                    const Points& points);
void RecoverOutput(const ConvolutionShape& shape, const Points& points, TileRange tiles,
                   void* output);

// `panel` is [9, in_channels, PanelWidth()].
void TransformWeightPanel(const float* panel, int64_t in_channels, const Points& points);

void TransformOutputGradient(const ConvolutionShape& shape, const void* gradient,
                             int64_t first_channel, int64_t channels, TileRange tiles,
                             const Points& points);
// `gradient` is [out_channels, 9, in_channels].
void RecoverWeightGradient(const Points& points, int64_t out_channels, int64_t in_channels,
                           float* gradient);

}  // namespace trainmark::cpu

#endif  // TRAINMARK_COMMON_KERNELS_CONVOLUTION_CPU_WINOGRAD_TRANSFORMS_H_
