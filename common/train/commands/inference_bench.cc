#include "common/train/commands/inference_bench.h"

#include <algorithm>
#include <chrono>
#include <cmath>
#include <memory>
#include <numeric>
#include <vector>

#include "absl/strings/str_format.h"
#include "common/base/status_macros.h"
#include "common/device/device.h"
#include "common/device/precision.h"
#include "common/samplers/distributed_sampler.h"
#include "common/samplers/sampler.h"
#include "common/train/evaluator.h"

namespace trainmark {
namespace {

// Returns the latency of each timed batch in seconds, in ascending order. Successive batches hold
// different samples.
absl::StatusOr<std::vector<double>> Latencies(const Runtime& runtime, Workload& workload,
                                              const Dataset& data, int64_t size, int64_t timed) {
  const Shard shard = runtime.communicator.shard();
  const DistributedSampler order(std::make_shared<SequentialSampler>(data.size()),
                                 size * shard.world_size, shard, LastBatch::kFill);
  const int64_t warmup = runtime.config.bench().warmup_steps();
  std::vector<double> seconds;
  for (int64_t i = 0; i < warmup + timed; ++i) {
    TM_ASSIGN_OR_RETURN(const Batch batch, data.Load(order.BatchAt(i)));
    const std::unique_ptr<Evaluator> evaluator = workload.CreateEvaluator();
    runtime.communicator.Barrier();
    const auto start = std::chrono::steady_clock::now();
    evaluator->RunModel(batch.To(runtime.device));
    Synchronize(runtime.device);
    const std::chrono::duration<double> taken = std::chrono::steady_clock::now() - start;
    if (i >= warmup) seconds.push_back(taken.count());
  }
  std::ranges::sort(seconds);
  return seconds;
}

}  // namespace

absl::StatusOr<Json> TimeInference(const Runtime& runtime, Workload& workload, const Dataset& data,
                                   int64_t batches) {
  const auto& chosen = runtime.config.bench().inference_batches();
  std::vector<int64_t> sizes(chosen.begin(), chosen.end());
  if (sizes.empty()) sizes = {1, runtime.config.evaluation().samples_per_rank()};
  workload.model().eval();
  const torch::NoGradGuard no_grad;
  // One autocast scope covers all batches, so that the weights are cast once, as in a server.
  const Autocast autocast(runtime.precision, runtime.device);
  Json results = Json::array();
  for (const int64_t size : sizes) {
    TM_ASSIGN_OR_RETURN(const std::vector<double> seconds,
                        Latencies(runtime, workload, data, size, batches));
    const auto quantile = [&](double share) {
      return seconds[std::ceil(share * seconds.size()) - 1];
    };
    const double speed = size * runtime.communicator.shard().world_size * seconds.size() /
                         std::reduce(seconds.begin(), seconds.end());
    runtime.journal.Say(absl::StrFormat(
        "batch %d  latency %.3f ms (median) %.3f ms (99th percentile)  %.0f samples/s", size,
        1000 * quantile(0.5), 1000 * quantile(0.99), speed));
    results.push_back({{"batch", size},
                       {"batches", seconds.size()},
                       {"latency_seconds", {{"median", quantile(0.5)}, {"p99", quantile(0.99)}}},
                       {"samples_per_second", speed}});
  }
  return results;
}

}  // namespace trainmark
