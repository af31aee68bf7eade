#include "workloads/dlrm/kernels/cpu_rows.h"

#include <algorithm>

#include "common/kernels/cpu/scratch.h"
#include "common/kernels/cpu/targets.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "workloads/dlrm/kernels/cpu_rows.cc"
#include "hwy/foreach_target.h"
#include "hwy/highway.h"

#include "common/kernels/adagrad/cpu-inl.h"
#include "common/kernels/cpu/vectors-inl.h"

HWY_BEFORE_NAMESPACE();
namespace trainmark::cpu::HWY_NAMESPACE {
namespace {

// The prefetch distance, which is enough to hide the latency of memory.
constexpr size_t kRowsAhead = 8;

HWY_INLINE void PrefetchRow(const float* matrix, int64_t row, int64_t width) {
  for (int64_t i = 0; i < width; i += kRowUnit) __builtin_prefetch(matrix + row * width + i);
}

HWY_INLINE void AddRow(bool bfloat16, const void* array, int64_t first, int64_t width, float* sum) {
  for (int64_t i = 0; i < width; i += kLanes) {
    hn::Store(hn::Add(hn::Load(kFloats, sum + i), Load(bfloat16, array, first + i)), kFloats,
              sum + i);
  }
}

void SumBags(const float* weight, int64_t width, std::span<const int32_t> rows, int bag_size,
             SampleRows sums) {
  float* sum = ThreadScratch(width);
  for (size_t next = 0, sample = 0; next < rows.size(); ++sample) {
    std::fill_n(sum, width, 0.0f);
    for (const size_t end = next + bag_size; next < end; ++next) {
      if (next + kRowsAhead < rows.size() && rows[next + kRowsAhead] >= 0) {
        PrefetchRow(weight, rows[next + kRowsAhead], width);
      }
      if (rows[next] >= 0) AddRow(/*bfloat16=*/false, weight, rows[next] * width, width, sum);
    }
    for (int64_t i = 0; i < width; i += kLanes) {
      Store(sums.bfloat16, hn::Load(kFloats, sum + i), sums.data, sample * sums.stride + i);
    }
  }
}

// Calls `use(row, gradient)` once for each distinct row, and `prefetch(row)` a little earlier.
template <typename Prefetch, typename Consume>
HWY_INLINE void ForEachRow(std::span<const Use> uses, SampleRows gradients, int64_t width,
                           Prefetch prefetch, Consume use) {
  float* sum = ThreadScratch(width);
  for (size_t next = 0; next < uses.size();) {
    const int32_t row = uses[next].row;
    std::fill_n(sum, width, 0.0f);
    for (; next < uses.size() && uses[next].row == row; ++next) {
      const size_t ahead = next + kRowsAhead;
      if (ahead < uses.size() && uses[ahead].row != uses[ahead - 1].row) prefetch(uses[ahead].row);
      AddRow(gradients.bfloat16, gradients.data, uses[next].sample * gradients.stride, width, sum);
    }
    use(row, sum);
  }
}

void StepRows(AdagradRule rule, std::span<const Use> uses, SampleRows gradients, int64_t width,
              float* weight, float* squares) {
  const auto prefetch = [=](int64_t row) HWY_ATTR {
    PrefetchRow(weight, row, width);
    if (squares != nullptr) PrefetchRow(squares, row, width);
  };
  ForEachRow(uses, gradients, width, prefetch, [=](int64_t row, const float* sum) HWY_ATTR {
    StepWeights(rule, width, sum, weight + row * width,
                squares == nullptr ? nullptr : squares + row * width);
  });
}

double SquaredNormOfRows(std::span<const Use> uses, SampleRows gradients, int64_t width) {
  Vector total = hn::Zero(kFloats);
  const auto add = [&](int64_t /*row*/, const float* sum) HWY_ATTR {
    for (int64_t i = 0; i < width; i += kLanes) {
      total = hn::MulAdd(hn::Load(kFloats, sum + i), hn::Load(kFloats, sum + i), total);
    }
  };
  ForEachRow(uses, gradients, width, [](int64_t /*row*/) {}, add);
  return hn::ReduceSum(kFloats, total);
}

}  // namespace
}  // namespace trainmark::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace trainmark::cpu {

HWY_EXPORT(SumBags);

HWY_EXPORT(StepRows);
HWY_EXPORT(SquaredNormOfRows);

void SumBags(const float* weight, int64_t width, std::span<const int32_t> rows, int bag_size,
             const SampleRows& sums) {
  HWY_DYNAMIC_DISPATCH(SumBags)(weight, width, rows, bag_size, sums);
}

void StepRows(const AdagradRule& rule, std::span<const Use> uses, const SampleRows& gradients,
              int64_t width, float* weight, float* squares) {
  HWY_DYNAMIC_DISPATCH(StepRows)(rule, uses, gradients, width, weight, squares);
}

double SquaredNormOfRows(std::span<const Use> uses, const SampleRows& gradients, int64_t width) {
  return HWY_DYNAMIC_DISPATCH(SquaredNormOfRows)(uses, gradients, width);
}

}  // namespace trainmark::cpu
#endif
