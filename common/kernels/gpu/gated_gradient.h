// The first pass of backward through a ReLU on channels-last activations. It computes g, the
// gradient at the ReLU's input, and sums g for each channel.
//
// The kernels get g from a "source". A source has the method `Loaded Load(int64_t index) const`,
// which loads one pack, and `Loaded` has `float g(int i) const`, which returns g for channel i of
// that pack.

#ifndef TRAINMARK_COMMON_KERNELS_GPU_GATED_GRADIENT_H_
#define TRAINMARK_COMMON_KERNELS_GPU_GATED_GRADIENT_H_

#include <cstdint>

#include "common/kernels/gpu/channels.h"
#include "common/kernels/gpu/kernel.h"
#include "common/kernels/gpu/storage.h"

namespace trainmark::gpu {

// Maps the index of a pack to its index in a tensor with margins, which are extra rows below each
// image and extra columns to its right. The default is no margins.
struct Margins {
  TM_DEVICE int64_t IndexOf(int64_t index) const {
    if (rows + column_packs == 0) return index;
    const uint32_t row = static_cast<uint32_t>(index) / row_packs;
    return index + int64_t{row} * column_packs +
           int64_t{row / height} * rows * (row_packs + column_packs);
  }

  // The size of an image without the margins.
  uint32_t height = 0;
  uint32_t row_packs = 0;

  int rows = 0;
  int column_packs = 0;
};

// A source whose g is the sum of one or two gradients where the ReLU was active, and zero
// elsewhere. Adding the second gradient here saves the three memory passes that autograd would take
// for a tensor with two consumers.
template <typename T>
struct DenseSource {
  struct Loaded {
    TM_DEVICE float g(int i) const { return (relu_mask >> i & 1) != 0 ? dy[i] + other[i] : 0; }

    Pack<T> dy;
    Pack<T> other;
    unsigned relu_mask;
  };

  TM_DEVICE Loaded Load(int64_t index) const {
    const int64_t place = margins.IndexOf(index);
    return {dy[place], other != nullptr ? other[place] : Pack<T>{},
            relu_mask != nullptr ? relu_mask[index] : ~0u};
  }

  const Pack<T>* dy;
  const Pack<T>* other = nullptr;
  const uint8_t* relu_mask = nullptr;  // One bit for each value. Null without a ReLU.
  Margins margins = {};                // The margins of both gradients.
};

// A source whose g is dy where the ReLU's output y is positive, and zero elsewhere.
template <typename T>
struct OutputSource {
  struct Loaded {
    TM_DEVICE float g(int i) const { return y[i] <= 0 ? 0 : dy[i]; }

    Pack<T> dy;
    Pack<T> y;
  };

  TM_DEVICE Loaded Load(int64_t index) const { return {dy[index], y[index]}; }

  const Pack<T>* dy;
  const Pack<T>* y;
};

// The terms with which SumStrips sums g and g * (x - mean).
template <typename T, typename Source>
struct GradientTerms {
  struct Inputs {
    Source::Loaded loaded;
    Pack<T> x;
  };

  TM_DEVICE void Sum(const Tiling& tiling, ThreadIndex place, Sums (&sums)[kPackSize]) const {
    const Pack<float> means = x != nullptr ? mean[tiling.PackOf(place)] : Pack<float>{};
    const auto load = [&](int64_t index) {
      return Inputs{source.Load(index), x != nullptr ? x[index] : Pack<T>{}};
    };
    tiling.ForEachPack(place, load, [&](int64_t index, const Inputs& in) {
      Pack<T> stored;
      TM_UNROLL
      for (int i = 0; i < kPackSize; ++i) {
        stored.Set(i, in.loaded.g(i));
        sums[i].Add({in.loaded.g(i), in.loaded.g(i) * (in.x[i] - means[i])});
      }
      if (g != nullptr) g[index] = stored;
    });
  }

  Source source;
  Pack<T>* g = nullptr;        // If not null, receives g.
  const Pack<T>* x = nullptr;  // If null, the second sum is zero.
  const Pack<float>* mean = nullptr;
};

// For FinishChannels: the first sum is the gradient of a bias.
struct BiasGradient {
  TM_DEVICE void Finish(const Tiling& /*tiling*/, int channel, Sums total) const {
    bias[channel] = total.first;
  }

  float* bias;
};

template <typename T>
using SumGradient = SumStrips<GradientTerms<T, DenseSource<T>>>;
template <typename T>
using SumGradientByOutput = SumStrips<GradientTerms<T, OutputSource<T>>>;
using FinishBiasGradient = FinishChannels<BiasGradient>;

}  // namespace trainmark::gpu

#endif  // TRAINMARK_COMMON_KERNELS_GPU_GATED_GRADIENT_H_
