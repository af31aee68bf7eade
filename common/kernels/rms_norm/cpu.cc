#include "common/kernels/rms_norm/cpu.h"

#include <algorithm>
#include <cmath>

#include "common/base/parallel.h"
#include "common/kernels/cpu/targets.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "common/kernels/rms_norm/cpu.cc"
#include "hwy/foreach_target.h"
#include "hwy/highway.h"

#include "common/kernels/cpu/vectors-inl.h"

HWY_BEFORE_NAMESPACE();
namespace trainmark::cpu::HWY_NAMESPACE {
namespace {

// A token stays in the level-1 cache between the two loops over it.
void NormalizeTokens(RmsNormForward pass, bool bfloat16, int64_t begin, int64_t end) {
  for (int64_t token = begin; token < end; ++token) {
    const int64_t row = token * pass.width;
    Vector squares = hn::Zero(kFloats);
    for (int64_t i = row; i < row + pass.width; i += kLanes) {
      Vector x = hn::LoadU(kFloats, pass.x + i);
      if (pass.branch != nullptr) {
        x = hn::Add(x, Load(bfloat16, pass.branch, i));
        hn::StoreU(x, kFloats, pass.sum + i);
      }
      squares = hn::MulAdd(x, x, squares);
    }
    pass.scales[token] = 1 / std::sqrt(hn::ReduceSum(kFloats, squares) / pass.width + pass.epsilon);
    const Vector scale = hn::Set(kFloats, pass.scales[token]);
    for (int i = 0; i < pass.width; i += kLanes) {
      const Vector unit = hn::Mul(hn::LoadU(kFloats, pass.sum + row + i), scale);
      Store(bfloat16, hn::Mul(unit, hn::LoadU(kFloats, pass.gain + i)), pass.normalized, row + i);
    }
  }
}

void NormalizeTokensBackward(RmsNormBackward pass, bool bfloat16, int64_t begin, int64_t end) {
  float* gain_gradient = pass.gain_gradients + begin / kRmsNormStrip * pass.width;
  std::fill_n(gain_gradient, pass.width, 0.0f);
  for (int64_t token = begin; token < end; ++token) {
    const int64_t row = token * pass.width;
    const Vector scale = hn::Set(kFloats, pass.scales[token]);
    Vector products = hn::Zero(kFloats);
    for (int i = 0; i < pass.width; i += kLanes) {
      const Vector unit = hn::Mul(hn::LoadU(kFloats, pass.sum + row + i), scale);
      const Vector product = hn::Mul(Load(bfloat16, pass.normalized_gradient, row + i), unit);
      hn::StoreU(hn::Add(hn::LoadU(kFloats, gain_gradient + i), product), kFloats,
                 gain_gradient + i);
      products = hn::MulAdd(product, hn::LoadU(kFloats, pass.gain + i), products);
    }
    const Vector mean = hn::Set(kFloats, hn::ReduceSum(kFloats, products) / pass.width);
    for (int i = 0; i < pass.width; i += kLanes) {
      const Vector unit = hn::Mul(hn::LoadU(kFloats, pass.sum + row + i), scale);
      const Vector unit_gradient = hn::Mul(Load(bfloat16, pass.normalized_gradient, row + i),
                                           hn::LoadU(kFloats, pass.gain + i));
      Vector gradient = hn::Mul(hn::NegMulAdd(unit, mean, unit_gradient), scale);
      if (pass.sum_gradient != nullptr) {
        gradient = hn::Add(gradient, hn::LoadU(kFloats, pass.sum_gradient + row + i));
      }
      hn::StoreU(gradient, kFloats, pass.x_gradient + row + i);
      if (pass.branch_gradient != nullptr) Store(bfloat16, gradient, pass.branch_gradient, row + i);
    }
  }
}

}  // namespace
}  // namespace trainmark::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace trainmark::cpu {

HWY_EXPORT(NormalizeTokens);
HWY_EXPORT(NormalizeTokensBackward);

void RmsNorm(const RmsNormForward& pass, bool bfloat16) {
  ParallelForChunks(pass.tokens, kRmsNormStrip, [&](int64_t begin, int64_t end) {
    HWY_DYNAMIC_DISPATCH(NormalizeTokens)(pass, bfloat16, begin, end);
  });
}

void RmsNorm(const RmsNormBackward& pass, bool bfloat16) {
  ParallelForChunks(pass.tokens, kRmsNormStrip, [&](int64_t begin, int64_t end) {
    HWY_DYNAMIC_DISPATCH(NormalizeTokensBackward)(pass, bfloat16, begin, end);
  });
}

}  // namespace trainmark::cpu
#endif
