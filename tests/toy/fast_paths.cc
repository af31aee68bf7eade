#include "tests/toy/fast_paths.h"

#include <csignal>
#include <cstdlib>
#include <functional>
#include <string_view>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/time/clock.h"
#include "common/device/fast_path.h"

namespace trainmark::toy {
namespace {

const FastPath kProduct({.name = "product", .on_gpu = true});
const FastPath kSum({.name = "sum", .on_gpu = true});
const FastPath kDifference({.name = "difference", .on_gpu = true});

template <typename Operation>
torch::Tensor Apply(const FastPath& path, const Tensors& operands, const torch::Tensor& bystander) {
  path.Qualify(operands, [&](const Tensors& copies) -> Tensors {
    return {Apply<Operation>(path, copies, bystander)};
  });
  torch::Tensor result = Operation()(operands[0], operands[1]);
  if (!path.IsOn(result.device())) return result;

  const auto has = [&](std::string_view fault) {
    return absl::StrContains(absl::NullSafeStringView(std::getenv("TOY_FAULTS")),
                             absl::StrCat(path.name(), "=", fault));
  };
  if (has("crash")) std::raise(SIGSEGV);
  if (has("hang")) absl::SleepFor(absl::InfiniteDuration());
  if (has("stray")) bystander.add_(1);
  if (has("gradient")) return 2 * result - result.detach();
  return has("wrong") ? 1.05 * result : result;
}

}  // namespace

torch::Tensor Product(const torch::Tensor& a, const torch::Tensor& b,
                      const torch::Tensor& bystander) {
  return Apply<std::multiplies<>>(kProduct, {a, b}, bystander);
}

torch::Tensor Sum(const torch::Tensor& a, const torch::Tensor& b, const torch::Tensor& bystander) {
  return Apply<std::plus<>>(kSum, {a, b}, bystander);
}

torch::Tensor Difference(const torch::Tensor& a, const torch::Tensor& b,
                         const torch::Tensor& bystander) {
  return Apply<std::minus<>>(kDifference, {a, b}, bystander);
}

}  // namespace trainmark::toy
