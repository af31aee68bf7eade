#include "common/distributed/collectives/bandwidth.h"

#include <chrono>
#include <vector>

#include "absl/functional/function_ref.h"
#include "common/base/median.h"
#include "common/base/parallel.h"
#include "common/device/device.h"

namespace trainmark {
namespace {

constexpr int kWarmUpRuns = 2;
constexpr int kTimedRuns = 9;

double MedianSeconds(Communicator& communicator, torch::Device device,
                     absl::FunctionRef<void()> collective) {
  const Activity::Span span(communicator.activity(), "measuring bandwidth", Activity::kBrief);
  std::vector<int64_t> nanoseconds;
  for (int i = -kWarmUpRuns; i < kTimedRuns; ++i) {
    communicator.Barrier();
    const auto start = std::chrono::steady_clock::now();
    collective();
    Synchronize(device);
    if (i < 0) continue;
    nanoseconds.push_back((std::chrono::steady_clock::now() - start) / std::chrono::nanoseconds(1));
  }
  const std::vector<int64_t> slowest = communicator.Max(nanoseconds);
  return 1e-9 * Median({slowest.begin(), slowest.end()});
}

}  // namespace

Bandwidth MeasureBandwidth(Communicator& communicator, torch::Device device, int64_t bytes) {
  const int ranks = communicator.shard().world_size;
  const std::vector<int64_t> counts(ranks, DivideRoundingUp(bytes / sizeof(float), ranks));
  const torch::Tensor sent = torch::zeros(counts[0] * ranks, device);
  const torch::Tensor received = torch::empty_like(sent);
  const double bytes_sent = sent.nbytes() * (ranks - 1.0) / ranks;
  const auto sum = [&] { communicator.Sum(sent); };
  const auto exchange = [&] { communicator.AllToAll(sent, counts, received, counts); };
  return {.all_reduce = 2 * bytes_sent / MedianSeconds(communicator, device, sum),
          .all_to_all = bytes_sent / MedianSeconds(communicator, device, exchange)};
}

}  // namespace trainmark
