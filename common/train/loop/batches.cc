#include "common/train/loop/batches.h"

#include <iterator>
#include <map>
#include <memory>
#include <set>
#include <utility>

#include "common/data/dataset.h"
#include "common/device/fast_path.h"
#include "common/distributed/watchdog/activity.h"
#include "common/samplers/grouped_sampler.h"
#include "common/samplers/sampler.h"
#include "common/samplers/shard.h"

namespace trainmark {
namespace {

Loader::Options LoaderOptions(const Runtime& runtime, int64_t first_step, int64_t end_step) {
  return {first_step, end_step, runtime.loader_threads, runtime.config.loader().prefetch(),
          runtime.device};
}

}  // namespace

DistributedSampler TrainingOrder(const Runtime& runtime, const Dataset& dataset) {
  const int64_t size = runtime.config.global_batch_size();
  const std::shared_ptr<const Sampler> order = dataset.Order(runtime.config.run().seed(), size);
  std::vector<int> groups = dataset.Groups();
  if (groups.empty())
    return DistributedSampler(order, size, runtime.communicator.shard(), LastBatch::kFill);
  return DistributedGroupedSampler(order, std::move(groups), size, runtime.communicator.shard(),
                                   LastBatch::kFill);
}

Loader LoadTraining(const Runtime& runtime, const Dataset& dataset, int64_t first_step,
                    int64_t end_step) {
  return Loader(dataset, TrainingOrder(runtime, dataset),
                LoaderOptions(runtime, first_step, end_step));
}

absl::StatusOr<Batch> NextBatch(const Runtime& runtime, Loader& loader) {
  const Activity::Span span(runtime.communicator.activity(), "waiting for input", Activity::kBrief);
  return loader.Next();
}

DistributedSampler ValidationOrder(const Runtime& runtime, int64_t samples) {
  const Shard shard = runtime.communicator.shard();
  return DistributedSampler(std::make_shared<SequentialSampler>(samples),
                            runtime.config.evaluation().samples_per_rank() * shard.world_size,
                            shard, LastBatch::kShort);
}

Loader LoadValidation(const Runtime& runtime, const Dataset& dataset) {
  const DistributedSampler sampler = ValidationOrder(runtime, dataset.size());
  return Loader(dataset, sampler, LoaderOptions(runtime, 0, sampler.steps_per_epoch()));
}

Batch GenerateBatch(const Workload& workload, torch::Device device, int64_t size, int64_t number) {
  const std::unique_ptr<Dataset> data = workload.GenerateData();
  const std::vector<int> groups = data->Groups();
  const std::set<int> kinds(groups.begin(), groups.end());
  const int group = kinds.empty() ? 0 : *std::next(kinds.begin(), number % kinds.size());
  BatchIds ids;
  for (int64_t i = number * size; std::ssize(ids.samples) < size; ++i) {
    const int64_t sample = i % data->size();
    if (groups.empty() || groups[sample] == group) ids.samples.push_back(sample);
  }
  return data->Load(ids).value().To(device);
}

std::vector<Batch> GenerateEachShape(const Workload& workload, torch::Device device, int64_t size) {
  const std::unique_ptr<Dataset> data = workload.GenerateData();
  std::map<int, int64_t> examples;
  for (int64_t sample = 0; const int group : data->Groups()) examples.emplace(group, sample++);
  // A CPU caches nothing that depends on the shape, so one batch is enough.
  if (examples.empty() || !ActsAsGpu(device)) return {GenerateBatch(workload, device, size)};
  std::vector<Batch> batches;
  batches.reserve(examples.size());
  for (const auto& [group, sample] : examples) {
    batches.push_back(data->Load({.samples = std::vector(size, sample)}).value().To(device));
  }
  return batches;
}

}  // namespace trainmark
