#include "common/kernels/attention/cpu_softmax.h"

#include <algorithm>
#include <limits>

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

// Gives the columns that a row does not see, and its padding, a probability of zero.
HWY_INLINE float* MaskedRow(const Scores& scores, int64_t row) {
  float* x = scores.data + row * scores.stride;
  std::fill(x + std::min(scores.columns, scores.first_row_sees + row),
            x + RoundUp(scores.columns, kLanes), std::numeric_limits<float>::lowest());
  return x;
}

void ContinueSoftmax(Scores scores, RunningSoftmax running) {
  const Vector scale = hn::Set(kFloats, scores.scale);
  const int64_t padded = RoundUp(scores.columns, kLanes);
  for (int64_t row = 0; row < scores.rows; ++row) {
    float* x = MaskedRow(scores, row);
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
    float* x = MaskedRow(scores, row);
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
