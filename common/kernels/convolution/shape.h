// The shape of a convolution, as the CPU kernels take it.

#ifndef TRAINMARK_COMMON_KERNELS_CONVOLUTION_SHAPE_H_
#define TRAINMARK_COMMON_KERNELS_CONVOLUTION_SHAPE_H_

#include <cstdint>

namespace trainmark::cpu {

// A convolution with a square kernel. All its arrays are dense, with channels last:
//   input    [images, in.height, in.width, in.channels]
//   weights  [out.channels, kernel, kernel, in.channels]
//   output   [images, out.height, out.width, out.channels]
// A patch is the input that one output pixel sees, in the order of one output channel's weights.
struct ConvolutionShape {
  struct Side {
    int64_t height;
    int64_t width;
    int64_t channels;

    int64_t pixels() const { return height * width; }
  };

  int64_t images;
  Side in;
  Side out;
  int64_t kernel;
  int64_t stride;
  // Zeros above and to the left of the input. Those below and to the right follow from `out`.
  int64_t pad_top;
  int64_t pad_left;
  // Whether the input, the output and their gradients are bfloat16 rather than float. Weights are
  // always float.
  bool bfloat16;

  int64_t patch_size() const { return kernel * kernel * in.channels; }
  // Whether the patches are simply the pixels of the input.
  bool pointwise() const { return kernel == 1 && stride == 1 && in.pixels() == out.pixels(); }
};

}  // namespace trainmark::cpu

#endif  // TRAINMARK_COMMON_KERNELS_CONVOLUTION_SHAPE_H_
