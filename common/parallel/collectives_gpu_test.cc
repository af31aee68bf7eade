#include <sys/prctl.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <csignal>
#include <iostream>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "ATen/Parallel.h"
#include "common/device/device.h"
#include "common/device/graph.h"
#include "common/distributed/collectives/communicator.h"
#include "common/distributed/launch/launch.h"
#include "common/distributed/launch/rendezvous.h"
#include "common/parallel/gradient_reducer.h"
#include "common/testing/gpu.h"
#include "common/testing/tensor_matchers.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"

namespace trainmark {
namespace {

// Each of the ranks calls every collective, twice and with new values.
void Exchange(const Rank& rank, Backend backend, bool captured) {
  const torch::Device device = TestGpu(rank.shard());
  constexpr std::chrono::seconds kTimeout(30);
  Communicator communicator(JoinRendezvous(rank, kTimeout).value(), device, kTimeout, backend,
                            /*watchdog=*/nullptr);
  const auto [own, ranks] = rank.shard();
  const torch::Tensor input = torch::zeros(1000, device);
  const torch::Tensor first = torch::zeros(1000, device).requires_grad_();
  const torch::Tensor second = torch::zeros(1000, device).requires_grad_();
  GradientReducer reducer({first, second}, communicator, /*bucket_bytes=*/1);
  torch::Tensor sum, count, shared, parts, gathered, scattered, scattered_large;
  const std::vector<int64_t> each(ranks, 1000);
  const auto work = [&] {
    communicator.Sum(sum = input.clone());
    communicator.Sum(count = input.to(torch::kLong));
    communicator.Broadcast(shared = input.clone(), ranks - 1);
    communicator.AllToAll(input.repeat(ranks), each, parts = input.repeat(ranks), each);
    gathered = input.new_zeros({ranks, 1000});
    gathered[own].copy_(input);
    communicator.Wait(communicator.StartAllGather(gathered));
    // Gloo treats a large tensor differently.
    for (const auto& [result, rows] :
         {std::pair(&scattered, 1), std::pair(&scattered_large, 1100)}) {
      const torch::Tensor whole = input.repeat({ranks * rows, 1});
      communicator.Wait(
          communicator.StartReduceScatter(whole, *result = input.new_empty({rows, 1000})));
    }
    reducer.Zero();
    reducer.BackwardAndSum((input * (first + 2 * second)).sum());
  };
  std::optional<Graph> graph;
  if (captured) graph.emplace(device, work);
  for (const int factor : {1, 7}) {
    input.fill_(factor * (own + 1));
    captured ? graph->Replay() : work();
    const torch::Tensor total = torch::full(1000, factor * ranks * (ranks + 1) / 2);
    EXPECT_THAT(
        (std::vector{sum, count, parts.view({ranks, -1}).sum(0), first.grad(), second.grad() / 2,
                     gathered.sum(0), scattered[0], scattered_large[-1]}),
        testing::Each(TensorEq(total)));
    EXPECT_THAT(shared, TensorEq(torch::full(1000, factor * ranks)));
    EXPECT_EQ(communicator.Gather(std::string(own + 1, 'x')).back(), std::string(ranks, 'x'));
  }
  Synchronize(device);
  communicator.Barrier();
}

// Even a single rank is a process of its own, since a process that has used its threads or its GPU
// can fork no more.
void ExpectRanksToExchange(int count, Backend backend, bool captured) {
  const auto main = [&](const Rank& rank) {
    at::set_num_threads(1);
    Exchange(rank, backend, captured);
    // A death test's child keeps its failures to itself, but its standard error is shown.
    const testing::TestResult& result =
        *testing::UnitTest::GetInstance()->current_test_info()->result();
    for (int i = 0; i < result.total_part_count(); ++i) std::cerr << result.GetTestPartResult(i);
    return result.Failed() ? 1 : 0;
  };
  const auto launch = [&] {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    _exit(Launch(count, main).value_or(1));
  };
  EXPECT_EXIT(launch(), testing::ExitedWithCode(0), "");
}

// A CPU has no NCCL, so there Gloo stands in.
Backend DeviceBackend() { return TestGpuCount() > 0 ? Backend::kNccl : Backend::kGloo; }

TEST(CollectivesTest, OneRankGroup) { ExpectRanksToExchange(1, DeviceBackend(), false); }

TEST(CollectivesTest, OneRankGroupCaptured) { ExpectRanksToExchange(1, DeviceBackend(), true); }

TEST(CollectivesTest, TwoGlooRanks) { ExpectRanksToExchange(2, Backend::kGloo, false); }

TEST(CollectivesTest, ARankOnEachGpu) {
  if (TestGpuCount() == 1) GTEST_SKIP() << "there is only one GPU";
  ExpectRanksToExchange(std::max(TestGpuCount(), 2), DeviceBackend(), false);
}

TEST(CollectivesTest, ARankOnEachGpuCaptured) {
  if (TestGpuCount() == 1) GTEST_SKIP() << "there is only one GPU";
  ExpectRanksToExchange(std::max(TestGpuCount(), 2), DeviceBackend(), true);
}

}  // namespace
}  // namespace trainmark
