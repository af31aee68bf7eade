#include "common/kernels/batch_norm/cpu.h"

#include <algorithm>
#include <vector>

#include "common/base/parallel.h"
#include "common/kernels/cpu/scratch.h"
#include "common/kernels/cpu/targets.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "common/kernels/batch_norm/cpu.cc"
#include "hwy/foreach_target.h"
#include "hwy/highway.h"

#include "common/kernels/cpu/vectors-inl.h"

HWY_BEFORE_NAMESPACE();
namespace trainmark::cpu::HWY_NAMESPACE {
namespace {

HWY_INLINE Vector At(const float* per_channel, int64_t channel) {
  return hn::LoadU(kFloats, per_channel + channel);
}

// The task size does not depend on the number of threads, so the sums do not either.
int64_t PixelsPerTask(Activations shape) {
  return std::clamp<int64_t>(shape.pixels / 32, 64, 1024);
}

// Calls `visit(index, channel)` for each vector.
template <typename Visit>
HWY_INLINE void ForEachVector(Activations shape, Visit visit) {
  ParallelForChunks(shape.pixels, PixelsPerTask(shape), [&](int64_t begin, int64_t end) HWY_ATTR {
    // A copy that no store can alias keeps the captured pointers in registers.
    const Visit local = visit;
    const int64_t channels = shape.channels;
    for (int64_t row = begin * channels; row < end * channels; row += channels) {
      for (int64_t channel = 0; channel < channels; channel += kLanes)
        local(row + channel, channel);
    }
  });
}

struct Sums {
  Vector first;
  Vector second;
};

// Calls `add(index, channel, sums)` for each vector, and returns [2, channels] totals: every
// channel's first sum, and then every channel's second sum. Each task sums in floats, and the
// tasks' results are added in doubles.
template <typename Add>
HWY_INLINE std::vector<double> SumChannels(Activations shape, Add add) {
  // Sum several short rows in registers at a time. Otherwise each row would wait for the previous
  // row's store.
  const int64_t run = DivideRoundingUp(128, shape.channels);
  const int64_t per_task = PixelsPerTask(shape);
  const int64_t size = 2 * shape.channels;
  const Scratch parts(DivideRoundingUp(shape.pixels, per_task) * size);
  ParallelForChunks(shape.pixels, per_task, [&](int64_t begin, int64_t end) HWY_ATTR {
    const Add local = add;
    const int64_t channels = shape.channels;
    float* part = parts.data() + begin / per_task * size;
    std::fill_n(part, size, 0.0f);
    for (int64_t top = begin; top < end; top += run) {
      const int64_t bottom = std::min(end, top + run);
      for (int64_t channel = 0; channel < channels; channel += kLanes) {
        Sums sums = {hn::Zero(kFloats), hn::Zero(kFloats)};
        for (int64_t row = top; row < bottom; ++row) local(row * channels + channel, channel, sums);
        hn::StoreU(hn::Add(sums.first, At(part, channel)), kFloats, part + channel);
        hn::StoreU(hn::Add(sums.second, At(part + channels, channel)), kFloats,
                   part + channels + channel);
      }
    }
  });
  std::vector<double> totals(size);
  for (int64_t task = 0; task * per_task < shape.pixels; ++task) {
    for (int64_t i = 0; i < size; ++i) totals[i] += parts.data()[task * size + i];
  }
  return totals;
}

void ChannelMoments(const Activations& shape, const void* x, float* mean, float* variance) {
  // Summing deviations from an estimate of the mean avoids catastrophic cancellation in the
  // variance.
  constexpr int64_t kSamples = 16;
  for (int64_t channel = 0; channel < shape.channels; channel += kLanes) {
    Vector sum = hn::Zero(kFloats);
    for (int64_t i = 0; i < kSamples; ++i) {
      const int64_t pixel = i * (shape.pixels - 1) / (kSamples + 1);
      sum = hn::Add(sum, Load(shape.bfloat16, x, pixel * shape.channels + channel));
    }
    hn::StoreU(hn::Div(sum, hn::Set(kFloats, kSamples)), kFloats, mean + channel);
  }
  const std::vector<double> totals =
      SumChannels(shape, [=](int64_t index, int64_t channel, Sums& sums) HWY_ATTR {
        const Vector distance = hn::Sub(Load(shape.bfloat16, x, index), At(mean, channel));
        sums = {hn::Add(sums.first, distance), hn::MulAdd(distance, distance, sums.second)};
      });
  for (int64_t channel = 0; channel < shape.channels; ++channel) {
    const double shift = totals[channel] / shape.pixels;
    mean[channel] += shift;
    variance[channel] =
        std::max(totals[shape.channels + channel] / shape.pixels - shift * shift, 0.0);
  }
}

HWY_INLINE Vector Centred(Activations shape, const Normalization& forward, int64_t index,
                          int64_t channel) {
  return hn::Sub(Load(shape.bfloat16, forward.x, index), At(forward.mean, channel));
}

HWY_INLINE Vector Scaled(const Normalization& forward, Vector centred, int64_t channel) {
  return hn::MulAdd(centred, At(forward.scale, channel), At(forward.bias, channel));
}

// Returns `value`, or zero where `activation` is not positive. NaNs propagate, so that divergence
// stays visible.
HWY_INLINE Vector Gate(Vector activation, Vector value) {
  return hn::IfThenZeroElse(hn::Le(activation, hn::Zero(kFloats)), value);
}

void Normalize(const Activations& shape, const Normalization& forward, void* y) {
  ForEachVector(shape, [=](int64_t index, int64_t channel) HWY_ATTR {
    Vector value = Scaled(forward, Centred(shape, forward, index, channel), channel);
    if (forward.residual != nullptr) {
      value = hn::Add(value, Load(shape.bfloat16, forward.residual, index));
    }
    Store(shape.bfloat16, forward.relu ? Gate(value, value) : value, y, index);
  });
}

HWY_INLINE Vector Gated(Activations shape, const NormalizationGradient& gradient, Vector centred,
                        int64_t index, int64_t channel) {
  Vector dy = Load(shape.bfloat16, gradient.dy, index);
  if (gradient.other_dy != nullptr)
    dy = hn::Add(dy, Load(shape.bfloat16, gradient.other_dy, index));
  if (!gradient.forward.relu) return dy;
  if (gradient.y != nullptr) return Gate(Load(shape.bfloat16, gradient.y, index), dy);
  return Gate(Scaled(gradient.forward, centred, channel), dy);
}

void SumGradient(const Activations& shape, const NormalizationGradient& gradient, void* g,
                 float* sum, float* centred_sum) {
  const std::vector<double> totals =
      SumChannels(shape, [=](int64_t index, int64_t channel, Sums& sums) HWY_ATTR {
        const Vector centred = Centred(shape, gradient.forward, index, channel);
        const Vector gated = Gated(shape, gradient, centred, index, channel);
        if (g != nullptr) Store(shape.bfloat16, gated, g, index);
        sums = {hn::Add(sums.first, gated), hn::MulAdd(gated, centred, sums.second)};
      });
  std::copy_n(totals.begin(), shape.channels, sum);
  std::copy_n(totals.begin() + shape.channels, shape.channels, centred_sum);
}

void InputGradient(const Activations& shape, const NormalizationGradient& gradient,
                   const float* slope, const float* offset, void* dx) {
  ForEachVector(shape, [=](int64_t index, int64_t channel) HWY_ATTR {
    const Vector centred = Centred(shape, gradient.forward, index, channel);
    const Vector gated = Gated(shape, gradient, centred, index, channel);
    const Vector correction = hn::MulAdd(centred, At(slope, channel), At(offset, channel));
    Store(shape.bfloat16, hn::MulAdd(gated, At(gradient.forward.scale, channel), correction), dx,
          index);
  });
}

}  // namespace
}  // namespace trainmark::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace trainmark::cpu {

HWY_EXPORT(ChannelMoments);
HWY_EXPORT(Normalize);
HWY_EXPORT(SumGradient);
HWY_EXPORT(InputGradient);

void ChannelMoments(const Activations& shape, const void* x, float* mean, float* variance) {
  HWY_DYNAMIC_DISPATCH(ChannelMoments)(shape, x, mean, variance);
}

void Normalize(const Activations& shape, const Normalization& forward, void* y) {
  HWY_DYNAMIC_DISPATCH(Normalize)(shape, forward, y);
}

void SumGradient(const Activations& shape, const NormalizationGradient& gradient, void* g,
                 float* sum, float* centred_sum) {
  HWY_DYNAMIC_DISPATCH(SumGradient)(shape, gradient, g, sum, centred_sum);
}

void InputGradient(const Activations& shape, const NormalizationGradient& gradient,
                   const float* slope, const float* offset, void* dx) {
  HWY_DYNAMIC_DISPATCH(InputGradient)(shape, gradient, slope, offset, dx);
}

}  // namespace trainmark::cpu
#endif
