// GoogleTest matchers for tensors.
//
//   EXPECT_THAT(actual, TensorNear(expected, 4 * kFloatEpsilon));

#ifndef TRAINMARK_COMMON_TESTING_TENSOR_MATCHERS_H_
#define TRAINMARK_COMMON_TESTING_TENSOR_MATCHERS_H_

#include <limits>
#include <ostream>

#include "gmock/gmock.h"
#include "torch/types.h"

namespace at {

// Prints only the type and shape. By default, GoogleTest would print every element.
inline void PrintTo(const Tensor& tensor, std::ostream* out) {
  *out << tensor.toString() << tensor.sizes();
}

}  // namespace at

namespace trainmark {

inline constexpr double kFloatEpsilon = std::numeric_limits<float>::epsilon();
inline constexpr double kBfloat16Epsilon = 1.0 / 128;
inline constexpr double kHalfEpsilon = 1.0 / 1024;

// Returns the L2 norm of the difference, divided by the L2 norm of `expected`.
inline double RelativeError(const torch::Tensor& actual, const torch::Tensor& expected) {
  const torch::Tensor exact = expected.detach().cpu().to(torch::kDouble);
  const auto distance = (actual.detach().cpu().to(torch::kDouble) - exact).norm().item<double>();
  return distance == 0 ? 0 : distance / exact.norm().item<double>();
}

// Matches a tensor of the same shape whose RelativeError is at most `tolerance`.
MATCHER_P2(TensorNear, expected, tolerance, "") {
  if (arg.sizes() != expected.sizes()) return false;
  const double error = RelativeError(arg, expected);
  *result_listener << "whose relative error is " << error;
  return error <= tolerance;
}

inline auto TensorEq(const torch::Tensor& expected) { return TensorNear(expected, 0.0); }

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_TESTING_TENSOR_MATCHERS_H_
