// Loads batches on background threads, like PyTorch's DataLoader.
//
//   for (Loader loader(dataset, sampler, {.end_step = steps, .threads = 4}); !loader.done();) {
//     TM_ASSIGN_OR_RETURN(const Batch batch, loader.Next());
//     Train(batch.To(device));
//   }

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

// With this fast path, the loader's threads upload batches on a separate stream while the device
// trains.
extern const FastPath kPrefetch;

// Loads the batches of the steps [first_step, end_step) ahead of time, and returns them in order.
// Each batch is loaded by one of several threads. Loading starts on construction.
class Loader {
 public:
  struct Options {
    int64_t first_step = 0;
    int64_t end_step = 0;
    int threads = 1;
    int prefetch = 2;  // How many batches may be loaded ahead, in addition to one for each thread.
    // The device that will use the batches. For a GPU the threads pin each batch, or upload it if
    // kPrefetch is on.
    torch::Device device = torch::kCPU;
  };

  // `dataset` must outlive the loader.
  Loader(const Dataset& dataset, DistributedSampler sampler, const Options& options);
  // Waits for the batches that are being loaded.
  ~Loader();

  bool done() const;
  // Waits for the next batch. An error is returned at the step whose batch failed to load. Must not
  // be called once done() is true.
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

  std::vector<std::jthread> workers_;  // Declared last, so that the threads are joined first.
};

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_DATA_LOADER_H_
