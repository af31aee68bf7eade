#include "common/data/loader.h"

#include <utility>

#include "absl/log/absl_check.h"
#include "common/base/exceptions.h"
#include "common/base/status_macros.h"
#include "common/device/trace.h"

namespace trainmark {

const FastPath kPrefetch({.name = "prefetch", .on_gpu = true});

Loader::Loader(const Dataset& dataset, DistributedSampler sampler, const Options& options)
    : dataset_(dataset),
      sampler_(std::move(sampler)),
      options_(options),
      next_to_load_(options.first_step),
      next_to_deliver_(options.first_step) {
  for (int i = 0; i < options.threads; ++i) workers_.emplace_back([this] { Work(); });
}

Loader::~Loader() {
  const absl::MutexLock lock(mutex_);
  stopping_ = true;
}

bool Loader::done() const {
  const absl::MutexLock lock(mutex_);
  return next_to_deliver_ >= options_.end_step;
}

absl::StatusOr<Batch> Loader::Next() {
  ABSL_CHECK(!done());
  const TraceRange range("wait for input");
  const auto arrived = [this]() ABSL_SHARED_LOCKS_REQUIRED(mutex_) {
    return ready_.contains(next_to_deliver_);
  };
  const absl::MutexLock lock(mutex_, absl::Condition(&arrived));
  return std::move(ready_.extract(next_to_deliver_++).mapped());
}

void Loader::Work() {
  const auto should_wake = [this]() ABSL_SHARED_LOCKS_REQUIRED(mutex_) {
    return stopping_ || next_to_load_ < next_to_deliver_ + options_.threads + options_.prefetch;
  };
  while (true) {
    int64_t step = 0;
    {
      const absl::MutexLock lock(mutex_, absl::Condition(&should_wake));
      if (stopping_ || next_to_load_ >= options_.end_step) return;
      step = next_to_load_++;
    }
    absl::StatusOr<Batch> batch = CatchExceptions([&] { return Load(step); });
    const absl::MutexLock lock(mutex_);
    ready_.emplace(step, std::move(batch));
  }
}

absl::StatusOr<Batch> Loader::Load(int64_t step) const {
  const TraceRange range("load");
  TM_ASSIGN_OR_RETURN(Batch batch, dataset_.Load(sampler_.BatchAt(step)));
  if (!options_.device.is_cuda()) return batch;
  return kPrefetch.IsOn(options_.device) ? batch.Upload(options_.device)
                                         : batch.Pin(options_.device);
}

}  // namespace trainmark
