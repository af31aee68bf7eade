// Tests a CPU kernel with each SIMD instruction set that it is compiled for.

#ifndef TRAINMARK_COMMON_TESTING_INSTRUCTION_SETS_H_
#define TRAINMARK_COMMON_TESTING_INSTRUCTION_SETS_H_

#include <cstdint>

#include "gtest/gtest.h"
#include "hwy/targets.h"

namespace trainmark {

// Runs `check` with each build of the CPU kernels that this processor can execute.
template <typename Check>
void ForEachInstructionSet(Check check) {
  const int64_t supported = hwy::SupportedTargets();
  for (const int64_t target : {HWY_AVX3_ZEN4, HWY_AVX3, HWY_AVX2, HWY_SSE2}) {
    if ((supported & target) == 0) continue;
    SCOPED_TRACE(hwy::TargetName(target));
    hwy::SetSupportedTargetsForTest(target);
    check();
  }
  hwy::SetSupportedTargetsForTest(0);
}

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_TESTING_INSTRUCTION_SETS_H_
