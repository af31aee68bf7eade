#include "common/train/inference_bench.h"

#include <algorithm>
#include <chrono>
#include <cmath>
#include <memory>
#include <numeric>
#include <vector>

#include "absl/strings/str_format.h"
#include "common/base/status_macros.h"
#include "common/device/device.h"
#include "common/optim/precision.h"
#include "common/samplers/distributed_sampler.h"
#include "common/samplers/sampler.h"

namespace trainmark {
namespace {

// The seconds that each timed batch took, least first. No two have the same samples.
absl::StatusOr<std::vector<double>> Latencies(Job& job, const Dataset& data, int64_t size) {
  const Shard shard = job.communicator().shard();
  const DistributedSampler order(std::make_shared<SequentialSampler>(data.size()),
                                 size * shard.world_size, shard, LastBatch::kFill);
  const int64_t warmup = job.config().bench().warmup_steps();
  const int64_t timed = job.request().arguments.max_steps.value_or(job.config().bench().steps());
  std::vector<double> seconds;
  for (int64_t i = 0; i < warmup + timed; ++i) {
    TM_ASSIGN_OR_RETURN(const Batch batch, data.Load(order.BatchAt(i)));
    job.communicator().Barrier();
    const auto start = std::chrono::steady_clock::now();
    job.workload().RunModel(batch.To(job.device()));
    Synchronize(job.device());
    const std::chrono::duration<double> taken = std::chrono::steady_clock::now() - start;
    if (i >= warmup) seconds.push_back(taken.count());
  }
  std::ranges::sort(seconds);
  return seconds;
}

}  // namespace

absl::StatusOr<Json> TimeInference(Job& job, const Dataset& data) {
  const auto& chosen = job.config().bench().inference_batches();
  std::vector<int64_t> sizes(chosen.begin(), chosen.end());
  if (sizes.empty()) sizes = {1, job.config().evaluation().samples_per_rank()};
  job.workload().model().eval();
  const torch::NoGradGuard no_grad;
  // One for all batches, so that the weights are converted once, as a server's would be.
  const Autocast autocast(job.precision(), job.device());
  Json results = Json::array();
  for (const int64_t size : sizes) {
    TM_ASSIGN_OR_RETURN(const std::vector<double> seconds, Latencies(job, data, size));
    const auto rank_at = [&](double share) {
      return seconds[std::ceil(share * seconds.size()) - 1];
    };
    const double speed = size * job.communicator().shard().world_size * seconds.size() /
                         std::reduce(seconds.begin(), seconds.end());
    job.journal().Say(absl::StrFormat(
        "batch %d  latency %.3f ms (median) %.3f ms (99th percentile)  %.0f samples/s", size,
        1000 * rank_at(0.5), 1000 * rank_at(0.99), speed));
    results.push_back({{"batch", size},
                       {"batches", seconds.size()},
                       {"latency_seconds", {{"median", rank_at(0.5)}, {"p99", rank_at(0.99)}}},
                       {"samples_per_second", speed}});
  }
  return results;
}

}  // namespace trainmark
