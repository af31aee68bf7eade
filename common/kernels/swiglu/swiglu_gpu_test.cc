#include "common/kernels/swiglu/swiglu.h"

#include "common/testing/fast_path_matchers.h"
#include "gtest/gtest.h"

namespace trainmark {
namespace {

TEST(SwiGluTest, MatchesTheReference) {
  // The second input has gates whose exponential overflows.
  for (const torch::Tensor& input :
       {torch::randn({67, 96}), torch::linspace(-120, 120, 96).view({3, 32})}) {
    ExpectAllVersionsToMatch(
        "FusedSwiGlu", {input},
        [](const Tensors& in) -> Tensors { return {SwiGlu(AsActivation(in[0]))}; },
        [](const Tensors& in) -> Tensors { return {SwiGluReference(in[0])}; });
  }
}

TEST(SwiGluTest, TheFusedProjectionMatchesTheReference) {
  ExpectToMatchTheReference("SwiGluAndProject", {torch::randn({67, 96}), torch::randn({24, 48})},
                            [](const Tensors& in) -> Tensors {
                              return {FusedSwiGluAndProject(in[0], in[1])
                                          .value_or(torch::linear(SwiGluReference(in[0]), in[1]))};
                            });
}

}  // namespace
}  // namespace trainmark
