#include "common/kernels/cross_entropy/cpu.h"

#include <cmath>

#include "common/base/parallel.h"
#include "common/kernels/cpu/targets.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "common/kernels/cross_entropy/cpu.cc"
#include "hwy/foreach_target.h"
#include "hwy/highway.h"

#include "common/kernels/cpu/vectors-inl.h"

HWY_BEFORE_NAMESPACE();
namespace trainmark::cpu::HWY_NAMESPACE {
namespace {

// A token's logits stay in the level-2 cache between the three loops.
void ScoreToken(CrossEntropyPass pass, bool bfloat16, int64_t token) {
  const int64_t begin = token * pass.vocabulary;
  const int64_t end = begin + pass.vocabulary;
  const int64_t label = pass.labels[token];
  const auto logits = [&](int64_t i) HWY_ATTR { return Load(bfloat16, pass.logits, i); };

  Vector largest = logits(begin);
  for (int64_t i = begin; i < end; i += kLanes) largest = hn::Max(largest, logits(i));
  largest = hn::MaxOfLanes(kFloats, largest);
  Vector sums = hn::Zero(kFloats);
  for (int64_t i = begin; i < end; i += kLanes)
    sums = hn::Add(sums, Exp(hn::Sub(logits(i), largest)));
  const float sum = hn::ReduceSum(kFloats, sums);

  // The vector that holds the label, and its lane there.
  const int64_t at_label = label < 0 ? -1 : begin + label / kLanes * kLanes;
  const int lane = label % kLanes;
  pass.losses[token] =
      label < 0 ? 0 : std::log(sum) - hn::ExtractLane(hn::Sub(logits(at_label), largest), lane);
  if (!pass.to_gradient) return;

  const Vector factor = hn::Set(kFloats, label < 0 ? 0 : 1 / sum);
  for (int64_t i = begin; i < end; i += kLanes) {
    Vector gradient = hn::Mul(Exp(hn::Sub(logits(i), largest)), factor);
    if (i == at_label)
      gradient = hn::InsertLane(gradient, lane, hn::ExtractLane(gradient, lane) - 1);
    Store(bfloat16, gradient, pass.logits, i);
  }
}

}  // namespace
}  // namespace trainmark::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace trainmark::cpu {

HWY_EXPORT(ScoreToken);

void CrossEntropy(const CrossEntropyPass& pass, bool bfloat16) {
  ParallelForChunks(pass.tokens, 16, [&](int64_t begin, int64_t end) {
    for (int64_t token = begin; token < end; ++token) {
      HWY_DYNAMIC_DISPATCH(ScoreToken)(pass, bfloat16, token);
    }
  });
}

}  // namespace trainmark::cpu
#endif
