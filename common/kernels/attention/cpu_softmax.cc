#include "common/kernels/attention/cpu_softmax.h"

#include <algorithm>
#include <limits>
#include <numbers>

#include "common/base/parallel.h"
#include "common/kernels/cpu/targets.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "common/kernels/attention/cpu_softmax.cc"
#include "hwy/foreach_target.h"
#include "hwy/highway.h"

#include "common/kernels/cpu/vectors-inl.h"

HWY_BEFORE_NAMESPACE();
namespace trainmark::cpu::HWY_NAMESPACE {
namespace {

// Returns exp(x) for x up to about 0. Highway's Exp is slower, and would turn a NaN into 0.
HWY_INLINE Vector Exp(Vector x) {
  const auto all = [](float value) HWY_ATTR { return hn::Set(kFloats, value); };
  // Write x as n * ln 2 + r. Adding `rounder` rounds n to an integer, and leaves the biased
  // exponent of 2^n in the low bits.
  const Vector rounder = all(0x1.8p23f + 127);
  const Vector rounded = hn::MulAdd(x, all(std::numbers::log2e_v<float>), rounder);
  const Vector r = hn::NegMulAdd(hn::Sub(rounded, rounder), all(std::numbers::ln2_v<float>), x);
  Vector series = all(1.0f / 720);
  for (const float term : {1.0f / 120, 1.0f / 24, 1.0f / 6, 0.5f, 1.0f, 1.0f}) {
    series = hn::MulAdd(series, r, all(term));
  }
  const auto power = hn::ShiftLeft<23>(hn::BitCast(hn::ScalableTag<uint32_t>(), rounded));
  // Smaller results would soon give subnormal products, which are slow.
  return hn::IfThenZeroElse(hn::Lt(x, all(-60)), hn::Mul(series, hn::BitCast(kFloats, power)));
}

void ContinueSoftmax(Scores scores, RunningSoftmax running) {
  const Vector scale = hn::Set(kFloats, scores.scale);
  const int64_t padded = RoundUp(scores.columns, kLanes);
  for (int64_t row = 0; row < scores.rows; ++row) {
    float* x = scores.data + row * scores.stride;
    std::fill(x + scores.columns, x + padded, std::numeric_limits<float>::lowest());
    const Vector before = hn::Set(kFloats, running.largest[row]);
    Vector largest = before;
    for (int64_t i = 0; i < padded; i += kLanes) {
      largest = hn::Max(largest, hn::Mul(hn::LoadU(kFloats, x + i), scale));
    }
    largest = hn::MaxOfLanes(kFloats, largest);
    Vector sum = hn::Zero(kFloats);
    for (int64_t i = 0; i < padded; i += kLanes) {
      const Vector weight = Exp(hn::Sub(hn::Mul(hn::LoadU(kFloats, x + i), scale), largest));
      hn::StoreU(weight, kFloats, x + i);
      sum = hn::Add(sum, weight);
    }
    const float shrink = hn::GetLane(Exp(hn::Sub(before, largest)));
    running.largest[row] = hn::GetLane(largest);
    running.sum[row] = running.sum[row] * shrink + hn::ReduceSum(kFloats, sum);
    float* weighted_values = running.weighted_values + row * running.width;
    for (int64_t i = 0; i < running.width; ++i) weighted_values[i] *= shrink;
  }
}

void SoftmaxBackward(Scores scores, const float* log_sum_exp, const float* means,
                     float* gradients) {
  const Vector scale = hn::Set(kFloats, scores.scale);
  for (int64_t row = 0; row < scores.rows; ++row) {
    float* x = scores.data + row * scores.stride;
    float* gradient = gradients + row * scores.stride;
    const Vector log_sum = hn::Set(kFloats, log_sum_exp[row]);
    const Vector mean = hn::Set(kFloats, means[row]);
    for (int64_t i = 0; i < scores.columns; i += kLanes) {
      const Vector probability = Exp(hn::Sub(hn::Mul(hn::LoadU(kFloats, x + i), scale), log_sum));
      hn::StoreU(probability, kFloats, x + i);
      const Vector excess = hn::Sub(hn::LoadU(kFloats, gradient + i), mean);
      hn::StoreU(hn::Mul(hn::Mul(probability, excess), scale), kFloats, gradient + i);
    }
  }
}

}  // namespace
}  // namespace trainmark::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace trainmark::cpu {

HWY_EXPORT(ContinueSoftmax);
HWY_EXPORT(SoftmaxBackward);

void ContinueSoftmax(const Scores& scores, const RunningSoftmax& running) {
  HWY_DYNAMIC_DISPATCH(ContinueSoftmax)(scores, running);
}

void SoftmaxBackward(const Scores& scores, const float* log_sum_exp, const float* means,
                     float* gradients) {
  HWY_DYNAMIC_DISPATCH(SoftmaxBackward)(scores, log_sum_exp, means, gradients);
}

}  // namespace trainmark::cpu
#endif
