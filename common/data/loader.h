#ifndef TRAINMARK_COMMON_DATA_LOADER_H_
#define TRAINMARK_COMMON_DATA_LOADER_H_

#include <cstdint>
#include <map>
#include <thread>
#include <vector>

#include "absl/base/thread_annotations.h"
#include "absl/status/statusor.h"
#include "absl/synchronization/mutex.h"
#include "common/data/batch.h"
#include "common/data/dataset.h"
#include "common/device/fast_path.h"
#include "common/samplers/distributed_sampler.h"

namespace trainmark {

// The loader's threads upload batches on a stream of their own, while the device trains.
extern const FastPath kPrefetch;

// Loads the batches of a range of steps ahead of their use, each on one of several threads, and
// hands them over in order. Reading starts on construction.
class Loader {
 public:
  struct Options {
    int64_t first_step = 0;
    int64_t end_step = 0;
    int threads = 1;
    int prefetch = 2;  // How many batches may be ready, beyond one for each thread.
    // Where the batches will be used. The threads pin them for a GPU, or with kPrefetch upload
    // them.
    torch::Device device = torch::kCPU;
  };

  // `dataset` must outlive the loader.
  Loader(const Dataset& dataset, DistributedSampler sampler, const Options& options);
  // Waits for the batches that have been begun.
  ~Loader();

  bool done() const;
  // Waits for the next batch. An error comes at the step that it belongs to. Must not be done().
  absl::StatusOr<Batch> Next();

 private:
  void Work();
  absl::StatusOr<Batch> Load(int64_t step) const;

  const Dataset& dataset_;
  const DistributedSampler sampler_;
  const Options options_;

  mutable absl::Mutex mutex_;
  int64_t next_to_load_ ABSL_GUARDED_BY(mutex_);
  int64_t next_to_deliver_ ABSL_GUARDED_BY(mutex_);
  std::map<int64_t, absl::StatusOr<Batch>> ready_ ABSL_GUARDED_BY(mutex_);
  bool stopping_ ABSL_GUARDED_BY(mutex_) = false;

  std::vector<std::jthread> workers_;  // Last, so that they are joined first.
};

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_DATA_LOADER_H_
