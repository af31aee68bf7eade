// Batch norm + add + ReLU. Each direction sums the strips, finishes the channels, and then makes
// one more pass. Arrays of Pack<float> hold a value for each channel.

#ifndef TRAINMARK_COMMON_KERNELS_GPU_BATCH_NORM_H_
#define TRAINMARK_COMMON_KERNELS_GPU_BATCH_NORM_H_

#include <algorithm>
#include <cmath>
#include <cstdint>

#include "common/kernels/gpu/channels.h"
#include "common/kernels/gpu/kernel.h"
#include "common/kernels/gpu/storage.h"

namespace trainmark::gpu {

// Summing distances from a guess at the mean keeps the variance from cancelling away.
template <typename T>
TM_DEVICE float GuessMean(const Tiling& tiling, const Pack<T>* x, int channel) {
  constexpr int kSamples = 4;
  float sum = 0;
  TM_UNROLL
  for (int i = 1; i <= kSamples; ++i) {
    const int64_t pixel = i * (tiling.pixels - 1) / (kSamples + 1);
    sum += x[pixel * tiling.packs + channel / kPackSize][channel % kPackSize];
  }
  return sum / kSamples;
}

// Sums the distances from the guess, and their squares.
template <typename T>
struct MomentTerms {
  TM_DEVICE void Sum(const Tiling& tiling, Place place, Sums (&sums)[kPackSize]) const {
    float guess[kPackSize];
    TM_UNROLL
    for (int i = 0; i < kPackSize; ++i) {
      guess[i] = GuessMean(tiling, x, tiling.PackOf(place) * kPackSize + i);
    }
    const auto load = [&](int64_t index) { return x[index]; };
    tiling.ForEachPack(place, load, [&](int64_t /*index*/, const Pack<T>& values) {
      TM_UNROLL
      for (int i = 0; i < kPackSize; ++i) {
        const float distance = values[i] - guess[i];
        sums[i].Add({distance, distance * distance});
      }
    });
  }

  const Pack<T>* x;
};

template <typename T>
struct Statistics {
  TM_DEVICE void Finish(const Tiling& tiling, int channel, Sums total) const {
    float centre = running_mean[channel];
    float variance = running_var[channel];
    if (x != nullptr) {
      const float shift = total.first / tiling.pixels;
      centre = GuessMean(tiling, x, channel) + shift;
      variance = std::max(total.second / tiling.pixels - shift * shift, 0.0f);
      const float unbiased = variance * tiling.pixels / (tiling.pixels - 1);
      running_mean[channel] += momentum * (centre - running_mean[channel]);
      running_var[channel] += momentum * (unbiased - running_var[channel]);
    }
    mean[channel] = centre;
    inverse_deviation[channel] = 1 / std::sqrt(variance + epsilon);
    scale[channel] = weight[channel] * inverse_deviation[channel];
    bias_copy[channel] = bias[channel];
  }

  const Pack<T>* x;  // If null, the running statistics are used and stay as they are.
  const float* weight;
  const float* bias;
  float* running_mean;
  float* running_var;
  float momentum;
  float epsilon;
  float* mean;
  float* inverse_deviation;
  float* scale;
  float* bias_copy;  // Aligned for packs, which the parameter need not be.
};

// y = (x - mean) * scale + bias + residual, and then the ReLU if there is one.
template <typename T>
struct Normalize {
  struct Inputs {
    Pack<T> x;
    Pack<T> residual;
  };

  TM_DEVICE void Run(Place place) const {
    const int pack = tiling.PackOf(place);
    if (pack < 0) return;
    const Pack<float> means = mean[pack], scales = scale[pack], biases = bias[pack];
    const auto load = [&](int64_t index) {
      Inputs in = {.x = x[index]};
      if (residual != nullptr) in.residual = residual[index];
      return in;
    };
    tiling.ForEachPack(place, load, [&](int64_t index, const Inputs& in) {
      Pack<T> out;
      unsigned bits = 0;
      TM_UNROLL
      for (int i = 0; i < kPackSize; ++i) {
        const float value = (in.x[i] - means[i]) * scales[i] + biases[i] + in.residual[i];
        // A NaN passes, so that a run that diverges shows it.
        const bool stopped = passed != nullptr && value <= 0;
        out.Set(i, stopped ? 0 : value);
        bits |= unsigned{!stopped} << i;
      }
      y[index] = out;
      if (passed != nullptr) passed[index] = bits;
    });
  }

  Tiling tiling;
  const Pack<T>* x;
  const Pack<T>* residual;  // May be null.
  const Pack<float>* mean;
  const Pack<float>* scale;
  const Pack<float>* bias;
  Pack<T>* y;
  // A bit for each value that the ReLU let through, which backward reads in place of y. Null
  // without a ReLU.
  uint8_t* passed;
};

// What both passes of backward read. The gradient g is dy, less what the ReLU stopped. As terms, it
// sums g and g * (x - mean).
template <typename T>
struct Gradient {
  struct Inputs {
    TM_DEVICE float g(int i) const { return (passed >> i & 1) != 0 ? dy[i] : 0; }

    Pack<T> x;
    Pack<T> dy;
    unsigned passed;
  };

  TM_DEVICE Inputs Load(int64_t index) const {
    return {x[index], dy[index], passed != nullptr ? passed[index] : ~0u};
  }

  TM_DEVICE void Sum(const Tiling& tiling, Place place, Sums (&sums)[kPackSize]) const {
    const Pack<float> means = mean[tiling.PackOf(place)];
    const auto load = [&](int64_t index) { return Load(index); };
    tiling.ForEachPack(place, load, [&](int64_t /*index*/, const Inputs& in) {
      TM_UNROLL
      for (int i = 0; i < kPackSize; ++i) sums[i].Add({in.g(i), in.g(i) * (in.x[i] - means[i])});
    });
  }

  const Pack<T>* x;
  const Pack<T>* dy;
  const uint8_t* passed;
  const Pack<float>* mean;
};

struct ParameterGradients {
  TM_DEVICE void Finish(const Tiling& tiling, int channel, Sums total) const {
    const float inverse = inverse_deviation[channel];
    bias[channel] = total.first;
    weight[channel] = total.second * inverse;
    // Running statistics do not depend on x.
    const float share = batch_statistics ? -scale[channel] / tiling.pixels : 0;
    slope[channel] = share * total.second * inverse * inverse;
    offset[channel] = share * total.first;
  }

  bool batch_statistics;
  const float* inverse_deviation;
  const float* scale;
  float* weight;
  float* bias;
  float* slope;
  float* offset;
};

// dx = g * scale + (x - mean) * slope + offset.
template <typename T>
struct InputGradient {
  TM_DEVICE void Run(Place place) const {
    const int pack = tiling.PackOf(place);
    if (pack < 0) return;
    const Pack<float> means = gradient.mean[pack], scales = scale[pack];
    const Pack<float> slopes = slope[pack], offsets = offset[pack];
    const auto load = [&](int64_t index) { return gradient.Load(index); };
    tiling.ForEachPack(place, load, [&](int64_t index, const Gradient<T>::Inputs& in) {
      Pack<T> of_x, of_residual;
      TM_UNROLL
      for (int i = 0; i < kPackSize; ++i) {
        of_x.Set(i, in.g(i) * scales[i] + (in.x[i] - means[i]) * slopes[i] + offsets[i]);
        of_residual.Set(i, in.g(i));
      }
      dx[index] = of_x;
      if (g != nullptr) g[index] = of_residual;
    });
  }

  Tiling tiling;
  Gradient<T> gradient;
  const Pack<float>* scale;
  const Pack<float>* slope;
  const Pack<float>* offset;
  Pack<T>* dx;
  Pack<T>* g;  // May be null.
};

template <typename T>
using SumMoments = SumStrips<MomentTerms<T>>;
template <typename T>
using FinishMoments = FinishChannels<Statistics<T>>;
template <typename T>
using SumGradient = SumStrips<Gradient<T>>;
using FinishGradient = FinishChannels<ParameterGradients>;

}  // namespace trainmark::gpu

#endif  // TRAINMARK_COMMON_KERNELS_GPU_BATCH_NORM_H_
