#include "workloads/video/kernels/context.h"

#include "common/testing/fast_path_matchers.h"
#include "gtest/gtest.h"

namespace trainmark::video {
namespace {

// The goals fill less than, exactly and more than a GPU thread's registers.
TEST(ContextTest, MatchesTheReferenceForAnyNumberOfGoals) {
  for (const int goals : {1, 4, 6}) {
    for (const bool is_last_block : {false, true}) {
      const auto using_results_of = [&](auto modulate) {
        return [=](const Tensors& in) {
          const ModulatedContext out = modulate(in[0], in[1], in[2]);
          return is_last_block ? Tensors{out.tokens} : Tensors{out.tokens, out.normalized};
        };
      };
      ExpectAllVersionsToMatch(
          "FusedContext",
          {torch::randn({3, 37, 80}), torch::randn({3 * goals, 80}), torch::randn({3 * goals, 80})},
          using_results_of(ModulateContext), using_results_of(ModulateContextReference));
    }
  }
}

}  // namespace
}  // namespace trainmark::video
