#include "workloads/video/kernels/cpu_adaptive_norm.h"

#include <algorithm>
#include <cmath>

#include "common/base/parallel.h"
#include "common/kernels/cpu/targets.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "workloads/video/kernels/cpu_adaptive_norm.cc"
#include "hwy/foreach_target.h"
#include "hwy/highway.h"

#include "common/kernels/cpu/vectors-inl.h"

HWY_BEFORE_NAMESPACE();
namespace trainmark::cpu::HWY_NAMESPACE {
namespace {

using video::NormBackward;
using video::NormForward;
using video::TokenMoments;

HWY_INLINE Vector LoadFloats(const float* values) { return hn::LoadU(kFloats, values); }
HWY_INLINE Vector Splat(float value) { return hn::Set(kFloats, value); }

HWY_INLINE void AddTo(float* total, Vector a, Vector b) {
  hn::StoreU(hn::MulAdd(a, b, LoadFloats(total)), kFloats, total);
}

HWY_INLINE Vector Normalized(const float* values, TokenMoments moments) {
  return hn::Mul(hn::Sub(LoadFloats(values), Splat(moments.mean)), Splat(moments.inverse_stddev));
}

// The token stays in the L1 cache between the three loops.
void ModulateToken(NormForward pass, bool bfloat16, int64_t token) {
  const int width = pass.shape.width;
  const int64_t row = token * width;
  const int64_t vectors = token / pass.shape.tokens * width;
  Vector total = hn::Zero(kFloats);
  for (int i = 0; i < width; i += kLanes) {
    Vector x = LoadFloats(pass.x + row + i);
    if (pass.branch != nullptr) {
      x = hn::MulAdd(LoadFloats(pass.gate + vectors + i), Load(bfloat16, pass.branch, row + i), x);
      hn::StoreU(x, kFloats, pass.sum + row + i);
    }
    total = hn::Add(total, x);
  }
  const float* sum = (pass.branch != nullptr ? pass.sum : pass.x) + row;
  const float mean = hn::ReduceSum(kFloats, total) / width;
  Vector squares = hn::Zero(kFloats);
  for (int i = 0; i < width; i += kLanes) {
    const Vector distance = hn::Sub(LoadFloats(sum + i), Splat(mean));
    squares = hn::MulAdd(distance, distance, squares);
  }
  const float variance = hn::ReduceSum(kFloats, squares) / width;
  const TokenMoments moments = {mean, 1 / std::sqrt(variance + video::kNormEpsilon)};
  pass.moments[token] = moments;
  for (int i = 0; i < width; i += kLanes) {
    const Vector gain = hn::Add(LoadFloats(pass.scale + vectors + i), Splat(1));
    Store(bfloat16,
          hn::MulAdd(Normalized(sum + i, moments), gain, LoadFloats(pass.shift + vectors + i)),
          pass.modulated, row + i);
  }
}

void ModulateTokenBackward(NormBackward pass, bool bfloat16, int64_t token, int part) {
  const int width = pass.shape.width;
  const int64_t row = token * width;
  const int64_t sample = token / pass.shape.tokens;
  const float* scale = pass.scale + sample * width;
  const TokenMoments moments = pass.moments[token];
  // With g as the gradient of the normalised values n: the sums of g, and of g * n.
  Vector first = hn::Zero(kFloats);
  Vector second = hn::Zero(kFloats);
  for (int i = 0; i < width; i += kLanes) {
    const Vector dy = Load(bfloat16, pass.modulated_gradient, row + i);
    const Vector n = Normalized(pass.sum + row + i, moments);
    const Vector g = hn::MulAdd(dy, LoadFloats(scale + i), dy);
    first = hn::Add(first, g);
    second = hn::MulAdd(g, n, second);
    AddTo(pass.TotalsOf(NormBackward::kShift, sample, part) + i, dy, Splat(1));
    AddTo(pass.TotalsOf(NormBackward::kScale, sample, part) + i, dy, n);
  }
  first = Splat(hn::ReduceSum(kFloats, first) / width);
  second = Splat(hn::ReduceSum(kFloats, second) / width);
  for (int i = 0; i < width; i += kLanes) {
    const Vector dy = Load(bfloat16, pass.modulated_gradient, row + i);
    const Vector g = hn::Sub(hn::MulAdd(dy, LoadFloats(scale + i), dy), first);
    Vector dx = hn::Mul(hn::NegMulAdd(Normalized(pass.sum + row + i, moments), second, g),
                        Splat(moments.inverse_stddev));
    if (pass.sum_gradient != nullptr) dx = hn::Add(dx, LoadFloats(pass.sum_gradient + row + i));
    hn::StoreU(dx, kFloats, pass.x_gradient + row + i);
    if (pass.branch == nullptr) continue;
    AddTo(pass.TotalsOf(NormBackward::kGate, sample, part) + i, dx,
          Load(bfloat16, pass.branch, row + i));
    Store(bfloat16, hn::Mul(dx, LoadFloats(pass.gate + sample * width + i)), pass.branch_gradient,
          row + i);
  }
}

}  // namespace
}  // namespace trainmark::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace trainmark::cpu {

HWY_EXPORT(ModulateToken);
HWY_EXPORT(ModulateTokenBackward);

void ModulateTokens(const video::NormForward& pass, bool bfloat16) {
  ParallelForChunks(pass.shape.samples * pass.shape.tokens, 4 * kTokensInPart,
                    [&](int64_t begin, int64_t end) {
                      for (int64_t token = begin; token < end; ++token) {
                        HWY_DYNAMIC_DISPATCH(ModulateToken)(pass, bfloat16, token);
                      }
                    });
}

void ModulateTokensBackward(const video::NormBackward& pass, bool bfloat16) {
  ParallelFor(pass.shape.samples * pass.parts, [&](int64_t task) {
    const int64_t sample = task / pass.parts;
    const int part = task % pass.parts;
    using Pass = video::NormBackward;
    for (const Pass::Total total : {Pass::kShift, Pass::kScale, Pass::kGate}) {
      std::fill_n(pass.TotalsOf(total, sample, part), pass.shape.width, 0);
    }
    const int end = std::min((part + 1) * kTokensInPart, pass.shape.tokens);
    for (int i = part * kTokensInPart; i < end; ++i) {
      const int64_t token = sample * pass.shape.tokens + i;
      HWY_DYNAMIC_DISPATCH(ModulateTokenBackward)(pass, bfloat16, token, part);
    }
  });
}

}  // namespace trainmark::cpu
#endif
