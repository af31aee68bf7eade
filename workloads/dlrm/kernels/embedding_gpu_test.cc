// Compares the fused lookups and updates with autograd on a dense matrix of doubles. The CPU
// kernels are tested here too, since they share the cases.

#include "workloads/dlrm/kernels/embedding.h"

#include <cmath>
#include <span>
#include <vector>

#include "common/kernels/adagrad/adagrad.h"
#include "common/testing/gpu.h"
#include "common/testing/instruction_sets.h"
#include "common/testing/tensor_matchers.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "workloads/dlrm/kernels/bags.h"
#include "workloads/dlrm/kernels/sorted_uses.h"

namespace trainmark::dlrm {
namespace {

constexpr int64_t kSamples = 701;
constexpr int64_t kWidth = 48;
constexpr float kRate = 0.5;
constexpr float kScale = 0.125;
constexpr float kEpsilon = 1e-3;

// Three tables: one in which every id repeats, one that takes two passes to sort, and the middle
// rows of one that is divided among ranks. No bag reads the second column.
Lookup Example(torch::Device device, double owned_share) {
  torch::manual_seed(1);
  Lookup lookup = {.owned_share = owned_share};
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

torch::Tensor DenseGradient(const Lookup& lookup, const torch::Tensor& sums_gradient) {
  const torch::Tensor weight =
      torch::zeros({lookup.bags.rows, kWidth}, torch::kDouble).requires_grad_();
  DenseSums(lookup, weight).backward(sums_gradient.cpu().to(torch::kDouble));
  return weight.grad();
}

AdagradStep Step(bool apply, torch::Device device) {
  return {torch::full({}, kRate, device), torch::full({}, kScale, device),
          torch::full({}, apply, torch::dtype(torch::kBool).device(device)), kEpsilon};
}

// Calls `check(kernels, device, type, owned_share)`.
template <typename Check>
void ForEachVersion(Check check) {
  const torch::Device gpu = TestGpu();
  for (const torch::Dtype type : {torch::kFloat, torch::kBFloat16, torch::kHalf}) {
    SCOPED_TRACE(type);
    ForEachInstructionSet([&] { check(EmbeddingOnCpu(), torch::kCPU, type, 1); });
    check(EmbeddingOnGpu(), gpu, type, 1);
    {
      SCOPED_TRACE("sorting only the own ids, of which there are more than expected");
      check(EmbeddingOnGpu(), gpu, type, /*owned_share=*/0.3);
    }
    SCOPED_TRACE("the reference");
    check(EmbeddingReference(), gpu, type, 1);
  }
}

TEST(EmbeddingTest, SumsThoseRowsThatItHas) {
  ForEachVersion([](const EmbeddingKernels& kernels, torch::Device device, torch::Dtype type,
                    double owned_share) {
    const Lookup lookup = Example(device, owned_share);
    const torch::Tensor weight = torch::randn({lookup.bags.rows, kWidth});
    const torch::Tensor sums = kernels.sum_bags(lookup, weight.to(device), type);
    EXPECT_EQ(sums.scalar_type(), type);
    EXPECT_THAT(sums, TensorNear(DenseSums(lookup, weight),
                                 type == torch::kFloat ? 2 * kFloatEpsilon : kBfloat16Epsilon / 2));
  });
}

TEST(EmbeddingTest, AddsARowsUsesBeforeItsStep) {
  ForEachVersion([](const EmbeddingKernels& kernels, torch::Device device, torch::Dtype type,
                    double owned_share) {
    const Lookup lookup = Example(device, owned_share);
    const torch::Tensor sums_gradient = torch::randn({kSamples, 3, kWidth}).to(device, type);
    const torch::Tensor start = torch::randn({lookup.bags.rows, kWidth});
    const auto copy = [&](const torch::Tensor& values) { return values.clone().to(device); };
    const AdagradTensors sgd = {copy(start)};
    const AdagradTensors adagrad = {copy(start), copy(start.square())};
    kernels.update_rows(lookup, sums_gradient, sgd, Step(/*apply=*/true, device));
    kernels.update_rows(lookup, sums_gradient, adagrad, Step(/*apply=*/true, device));

    constexpr double kError = 8 * kFloatEpsilon;
    const torch::Tensor gradient = kScale * DenseGradient(lookup, sums_gradient);
    const torch::Tensor squares = start.square() + gradient.square();
    EXPECT_THAT(sgd.weight, TensorNear(start - kRate * gradient, kError));
    EXPECT_THAT(adagrad.squares, TensorNear(squares, kError));
    EXPECT_THAT(adagrad.weight,
                TensorNear(start - kRate * gradient / (squares.sqrt() + kEpsilon), kError));
    EXPECT_THAT(kernels.squared_norm_of_rows(lookup, sums_gradient),
                TensorNear((gradient / kScale).square().sum(), 16 * kError));
  });
}

// Imitates one of eight ranks, which holds an eighth of a table that has 100 ids per sample.
TEST(EmbeddingTest, ARankListsAndSortsOnlyTheIdsThatItOwns) {
  Lookup lookup = {.owned_share = 0.125};
  lookup.bags.Add(/*first_column=*/0, /*size=*/100, /*first_id=*/5'000'000, /*bag_rows=*/5'000'000);
  const torch::Tensor ids = torch::randint(40'000, {kSamples, 100}, torch::kInt) * 1000;
  lookup.ids = ids.to(TestGpu());
  const UseList list = SortUses(lookup);

  const torch::Tensor own = (ids >= 5'000'000) & (ids < 10'000'000);
  const auto [rows, order] =
      (ids.masked_select(own) - 5'000'000).sort(/*stable=*/true, 0, /*descending=*/false);
  ASSERT_EQ(list.count.item<int>(), rows.size(0));
  EXPECT_THAT(list.rows.slice(0, 0, rows.size(0)), TensorEq(rows));
  EXPECT_THAT(list.bag_indices.slice(0, 0, rows.size(0)),
              TensorEq(own.nonzero().select(1, 0).index_select(0, order)));
}

TEST(EmbeddingTest, ASkippedStepChangesNothing) {
  ForEachVersion([](const EmbeddingKernels& kernels, torch::Device device, torch::Dtype type,
                    double owned_share) {
    const Lookup lookup = Example(device, owned_share);
    const torch::Tensor sums_gradient = torch::full({kSamples, 3, kWidth}, NAN).to(device, type);
    const torch::Tensor start = torch::rand({lookup.bags.rows, kWidth}).to(device);
    const AdagradTensors rows = {start.clone(), start.clone()};
    kernels.update_rows(lookup, sums_gradient, rows, Step(/*apply=*/false, device));
    EXPECT_THAT(rows.weight, TensorEq(start));
    EXPECT_THAT(rows.squares, TensorEq(start));
    EXPECT_TRUE(kernels.squared_norm_of_rows(lookup, sums_gradient).isnan().item<bool>());
  });
}

}  // namespace
}  // namespace trainmark::dlrm
