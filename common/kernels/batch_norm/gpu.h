// GPU kernels for batch norm + add + ReLU. Forward and backward each take three launches: SumStrips
// and FinishChannels (gpu/channels.h), and then an elementwise pass. An array of Pack<float> holds
// one value for each channel.

#ifndef TRAINMARK_COMMON_KERNELS_BATCH_NORM_GPU_H_
#define TRAINMARK_COMMON_KERNELS_BATCH_NORM_GPU_H_

#include <algorithm>
#include <cmath>
#include <cstdint>

#include "common/kernels/gpu/channels.h"
#include "common/kernels/gpu/gated_gradient.h"
#include "common/kernels/gpu/kernel.h"
#include "common/kernels/gpu/storage.h"

namespace trainmark::gpu {

// Estimates a channel's mean from a few pixels. Summing deviations from this estimate avoids
// catastrophic cancellation in the variance.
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

// Sums the deviations from the estimated mean, and their squares.
template <typename T>
struct MomentTerms {
  TM_DEVICE void Sum(const Tiling& tiling, ThreadIndex place, Sums (&sums)[kPackSize]) const {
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
  float* bias_copy;  // A copy of `bias` that is aligned for packs, as the parameter may not be.
};

// The affine map that normalises the channels of one pack.
struct Affine {
  TM_DEVICE float Apply(int i, float x) const { return (x - mean[i]) * scale[i] + bias[i]; }

  Pack<float> mean;
  Pack<float> scale;
  Pack<float> bias;
};

template <typename T>
struct Norm {
  TM_DEVICE Affine AffineOf(int pack) const { return {mean[pack], scale[pack], bias[pack]}; }

  const Pack<T>* x;
  const Pack<float>* mean;
  const Pack<float>* scale;
  const Pack<float>* bias;
};

template <typename T>
struct NormOutput {
  Pack<T>* y;
  Margins margins;  // The margins of y.
  // One bit for each value, set where the ReLU was active. Backward reads this mask instead of y.
  // Null if there is no ReLU.
  uint8_t* relu_mask;
};

// Adds the normalised tensors and the residual, applies the ReLU if there is one, and writes the
// result to y.
template <typename T, int kNorms>
struct NormalizeAndAdd {
  struct Inputs {
    Pack<T> x[kNorms];
    Pack<T> residual;
  };

  TM_DEVICE void Run(ThreadIndex place) const {
    const int pack = tiling.PackOf(place);
    if (pack < 0) return;
    Affine affines[kNorms];
    TM_UNROLL
    for (int n = 0; n < kNorms; ++n) affines[n] = norms[n].AffineOf(pack);
    const auto load = [&](int64_t index) {
      Inputs in = {};
      TM_UNROLL
      for (int n = 0; n < kNorms; ++n) in.x[n] = norms[n].x[index];
      if (kNorms == 1 && residual != nullptr) in.residual = residual[index];
      return in;
    };
    tiling.ForEachPack(place, load, [&](int64_t index, const Inputs& in) {
      Pack<T> out;
      unsigned bits = 0;
      TM_UNROLL
      for (int i = 0; i < kPackSize; ++i) {
        float value = in.residual[i];
        TM_UNROLL
        for (int n = 0; n < kNorms; ++n) value += affines[n].Apply(i, in.x[n][i]);
        // NaNs propagate, so that divergence stays visible.
        const bool stopped = output.relu_mask != nullptr && value <= 0;
        out.Set(i, stopped ? 0 : value);
        bits |= unsigned{!stopped} << i;
      }
      output.y[output.margins.IndexOf(index)] = out;
      if (output.relu_mask != nullptr) output.relu_mask[index] = bits;
    });
  }

  Tiling tiling;
  Norm<T> norms[kNorms];
  const Pack<T>* residual;  // May be null. Always null if there are two norms.
  NormOutput<T> output;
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
struct NormGradient {
  const Pack<T>* x;
  const Pack<float>* mean;
  const Pack<float>* scale;
  const Pack<float>* slope;
  const Pack<float>* offset;
  Pack<T>* dx;
};

// The second pass of backward. If the outputs of two norms were added, both norms receive the same
// gradient g.
template <typename T, typename Source, int kNorms>
struct InputGradients {
  struct Inputs {
    Source::Loaded loaded;
    Pack<T> x[kNorms];
  };

  TM_DEVICE void Run(ThreadIndex place) const {
    const int pack = tiling.PackOf(place);
    if (pack < 0) return;
    Pack<float> scales[kNorms];
    Affine lines[kNorms];
    TM_UNROLL
    for (int n = 0; n < kNorms; ++n) {
      scales[n] = norms[n].scale[pack];
      lines[n] = {norms[n].mean[pack], norms[n].slope[pack], norms[n].offset[pack]};
    }
    const auto load = [&](int64_t index) {
      Inputs in = {source.Load(index), {}};
      TM_UNROLL
      for (int n = 0; n < kNorms; ++n) in.x[n] = norms[n].x[index];
      return in;
    };
    tiling.ForEachPack(place, load, [&](int64_t index, const Inputs& in) {
      TM_UNROLL
      for (int n = 0; n < kNorms; ++n) {
        Pack<T> dx;
        TM_UNROLL
        for (int i = 0; i < kPackSize; ++i) {
          dx.Set(i, in.loaded.g(i) * scales[n][i] + lines[n].Apply(i, in.x[n][i]));
        }
        norms[n].dx[index] = dx;
      }
    });
  }

  Tiling tiling;
  Source source;
  NormGradient<T> norms[kNorms];
};

template <typename T>
using SumMoments = SumStrips<MomentTerms<T>>;
template <typename T>
using FinishMoments = FinishChannels<Statistics<T>>;
template <typename T>
using Normalize = NormalizeAndAdd<T, 1>;
template <typename T>
using NormalizeBoth = NormalizeAndAdd<T, 2>;
using FinishGradient = FinishChannels<ParameterGradients>;
template <typename T>
using InputGradient = InputGradients<T, DenseSource<T>, 1>;
template <typename T>
using BothInputGradients = InputGradients<T, DenseSource<T>, 2>;

}  // namespace trainmark::gpu

#endif  // TRAINMARK_COMMON_KERNELS_BATCH_NORM_GPU_H_
