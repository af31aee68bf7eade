// The fast lookups and updates against autograd on a dense matrix of doubles. The CPU's are here
// too, since they share the cases.

#include "workloads/dlrm/kernels/embedding.h"

#include <cmath>
#include <span>
#include <vector>

#include "common/testing/gpu.h"
#include "common/testing/instruction_sets.h"
#include "common/testing/tensor_matchers.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "workloads/dlrm/kernels/bags.h"
#include "workloads/dlrm/kernels/update.h"

namespace trainmark::dlrm {
namespace {

constexpr int64_t kSamples = 701;
constexpr int64_t kWidth = 48;
constexpr float kRate = 0.5;
constexpr float kScale = 0.125;
constexpr float kEpsilon = 1e-3;

// A table whose every use is a duplicate, one that takes two passes to sort, and the middle of one
// whose other rows are elsewhere. No bag reads the second column.
Lookup Example(torch::Device device) {
  torch::manual_seed(1);
  Lookup lookup;
  lookup.bags.Add(/*first_column=*/0, /*size=*/1, /*first_id=*/0, /*bag_rows=*/3);
  lookup.bags.Add(2, 9, 0, 5000);
  lookup.bags.Add(11, 4, 100, 50);
  lookup.ids = torch::cat({torch::randint(3, {kSamples, 2}), torch::randint(5000, {kSamples, 9}),
                           torch::randint(200, {kSamples, 4})},
                          1)
                   .to(device, torch::kInt);
  return lookup;
}

torch::Tensor DenseSums(const Lookup& lookup, const torch::Tensor& weight) {
  std::vector<torch::Tensor> sums;
  for (const Bag& bag : std::span(lookup.bags.at, lookup.bags.count)) {
    const torch::Tensor table = torch::zeros({5000, kWidth}, torch::kDouble);
    table.narrow(0, bag.first_id, bag.rows).copy_(weight.narrow(0, bag.first_row, bag.rows));
    sums.push_back(
        torch::embedding(table, lookup.ids.cpu().narrow(1, bag.first_column, bag.size)).sum(1));
  }
  return torch::stack(sums, 1);
}

torch::Tensor DenseGradient(const Lookup& lookup, const torch::Tensor& of_sums) {
  const torch::Tensor weight =
      torch::zeros({lookup.bags.rows, kWidth}, torch::kDouble).requires_grad_();
  DenseSums(lookup, weight).backward(of_sums.cpu().to(torch::kDouble));
  return weight.grad();
}

UpdateStep Step(bool apply, torch::Device device) {
  return {torch::full({}, kRate, device), torch::full({}, kScale, device),
          torch::full({}, apply, torch::dtype(torch::kBool).device(device)), kEpsilon};
}

// Calls `check(kernels, device, type)`.
template <typename Check>
void ForEachVersion(Check check) {
  const torch::Device gpu = TestGpu();
  for (const torch::Dtype type : {torch::kFloat, torch::kBFloat16, torch::kHalf}) {
    SCOPED_TRACE(type);
    ForEachInstructionSet([&] { check(EmbeddingOnCpu(), torch::kCPU, type); });
    check(EmbeddingOnGpu(), gpu, type);
    SCOPED_TRACE("the twin");
    check(EmbeddingReference(), gpu, type);
  }
}

TEST(EmbeddingTest, SumsThoseRowsThatItHas) {
  ForEachVersion([](const EmbeddingKernels& kernels, torch::Device device, torch::Dtype type) {
    const Lookup lookup = Example(device);
    const torch::Tensor weight = torch::randn({lookup.bags.rows, kWidth});
    const torch::Tensor sums = kernels.sum_bags(lookup, weight.to(device), type);
    EXPECT_EQ(sums.scalar_type(), type);
    EXPECT_THAT(sums, TensorNear(DenseSums(lookup, weight),
                                 type == torch::kFloat ? 2 * kFloatEpsilon : kBfloat16Epsilon / 2));
  });
}

TEST(EmbeddingTest, AddsARowsUsesBeforeItsStep) {
  ForEachVersion([](const EmbeddingKernels& kernels, torch::Device device, torch::Dtype type) {
    const Lookup lookup = Example(device);
    const torch::Tensor of_sums = torch::randn({kSamples, 3, kWidth}).to(device, type);
    const torch::Tensor start = torch::randn({lookup.bags.rows, kWidth});
    const auto copy = [&](const torch::Tensor& values) { return values.clone().to(device); };
    const Trained sgd = {copy(start)};
    const Trained adagrad = {copy(start), copy(start.square())};
    kernels.update_rows(lookup, of_sums, sgd, Step(/*apply=*/true, device));
    kernels.update_rows(lookup, of_sums, adagrad, Step(/*apply=*/true, device));

    constexpr double kError = 8 * kFloatEpsilon;
    const torch::Tensor gradient = kScale * DenseGradient(lookup, of_sums);
    const torch::Tensor squares = start.square() + gradient.square();
    EXPECT_THAT(sgd.weight, TensorNear(start - kRate * gradient, kError));
    EXPECT_THAT(adagrad.squares, TensorNear(squares, kError));
    EXPECT_THAT(adagrad.weight,
                TensorNear(start - kRate * gradient / (squares.sqrt() + kEpsilon), kError));
    EXPECT_THAT(kernels.squared_norm_of_rows(lookup, of_sums),
                TensorNear((gradient / kScale).square().sum(), 16 * kError));
  });
}

TEST(EmbeddingTest, ASkippedStepChangesNothing) {
  ForEachVersion([](const EmbeddingKernels& kernels, torch::Device device, torch::Dtype type) {
    const Lookup lookup = Example(device);
    const torch::Tensor of_sums = torch::full({kSamples, 3, kWidth}, NAN).to(device, type);
    const torch::Tensor start = torch::rand({lookup.bags.rows, kWidth}).to(device);
    const Trained rows = {start.clone(), start.clone()};
    kernels.update_rows(lookup, of_sums, rows, Step(/*apply=*/false, device));
    EXPECT_THAT(rows.weight, TensorEq(start));
    EXPECT_THAT(rows.squares, TensorEq(start));
    EXPECT_TRUE(kernels.squared_norm_of_rows(lookup, of_sums).isnan().item<bool>());
  });
}

}  // namespace
}  // namespace trainmark::dlrm
