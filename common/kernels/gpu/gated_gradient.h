// The first pass of backward through a ReLU on channels-last activations. It works out g, the
// gradient at the ReLU's input, and sums it for each channel.
//
// A source of g has `Loaded Load(int64_t index) const`, and `Loaded` has `float g(int i) const`.

#ifndef TRAINMARK_COMMON_KERNELS_GPU_GATED_GRADIENT_H_
#define TRAINMARK_COMMON_KERNELS_GPU_GATED_GRADIENT_H_

#include <cstdint>

#include "common/kernels/gpu/channels.h"
#include "common/kernels/gpu/kernel.h"
#include "common/kernels/gpu/storage.h"

namespace trainmark::gpu {

// Where a pack lies in a tensor whose images have further rows below and further columns to their
// right. As constructed, there are none.
struct Margins {
  TM_DEVICE int64_t IndexOf(int64_t index) const {
    if (rows + column_packs == 0) return index;
    const uint32_t row = static_cast<uint32_t>(index) / row_packs;
    return index + int64_t{row} * column_packs +
           int64_t{row / height} * rows * (row_packs + column_packs);
  }

  // Without the margins.
  uint32_t height = 0;
  uint32_t row_packs = 0;

  int rows = 0;
  int column_packs = 0;
};

// g is the sum of one or two gradients, where the ReLU passed. Adding the second here saves the
// three passes that autograd would take for a tensor with two users.
template <typename T>
struct DenseSource {
  struct Loaded {
    TM_DEVICE float g(int i) const { return (passed >> i & 1) != 0 ? dy[i] + other[i] : 0; }

    Pack<T> dy;
    Pack<T> other;
    unsigned passed;
  };

  TM_DEVICE Loaded Load(int64_t index) const {
    const int64_t place = margins.IndexOf(index);
    return {dy[place], other != nullptr ? other[place] : Pack<T>{},
            passed != nullptr ? passed[index] : ~0u};
  }

  const Pack<T>* dy;
  const Pack<T>* other = nullptr;
  const uint8_t* passed = nullptr;  // A bit for each value. Null without a ReLU.
  Margins margins = {};             // Of both gradients.
};

// g is the gradient where the ReLU's output is not zero.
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

// As terms for SumStrips, it sums g and g * (x - mean).
template <typename T, typename Source>
struct GradientTerms {
  struct Inputs {
    Source::Loaded loaded;
    Pack<T> x;
  };

  TM_DEVICE void Sum(const Tiling& tiling, Place place, Sums (&sums)[kPackSize]) const {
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
  Pack<T>* g = nullptr;        // If it is wanted as a tensor.
  const Pack<T>* x = nullptr;  // Without it, the second sum is zero.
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
