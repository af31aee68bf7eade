// Evaluator, the interface through which a workload computes metrics on the validation split. Each
// evaluation creates an Evaluator on every rank, calls Add for each batch, and then calls Finish.
// accuracy_evaluator.h has a small example.

#ifndef TRAINMARK_COMMON_TRAIN_EVALUATOR_H_
#define TRAINMARK_COMMON_TRAIN_EVALUATOR_H_

#include <functional>
#include <map>
#include <stop_token>
#include <string>

#include "absl/status/statusor.h"
#include "common/data/batch.h"
#include "common/logging/progress_line.h"
#include "torch/types.h"

namespace trainmark {

// Pictures for TensorBoard, by name. Each is a uint8 tensor [height, width, 3] on the host.
using Pictures = std::map<std::string, torch::Tensor>;

// Computes the slow metrics of an evaluation. The function may run on another thread while training
// continues, so it must own its inputs, and must use neither the model nor collectives. Once a stop
// is requested through the token, the result is discarded.
using DeferredMetrics = std::function<absl::StatusOr<Metrics>(const std::stop_token&)>;

// One pass over the validation split. The model is in evaluation mode, without gradients.
class Evaluator {
 public:
  virtual ~Evaluator() = default;

  // Accumulates one batch, which is on the device. Every rank gets the same number of calls, so a
  // batch may be empty.
  virtual void Add(const Batch& batch) = 0;

  // Collective. Returns the metrics over all ranks. An evaluator with deferred metrics gathers
  // their inputs here.
  virtual absl::StatusOr<Metrics> Finish() = 0;

  // The remaining methods are optional.

  // DeferMetrics and ExamplePictures are called on rank 0 after Finish. The deferred metrics are
  // merged with the metrics that Finish returned.
  virtual DeferredMetrics DeferMetrics() { return nullptr; }
  virtual Pictures ExamplePictures() { return {}; }

  // Enables the metrics that are too slow to compute while the clock runs, and returns whether the
  // evaluator has any. It is called before the first batch, by `eval` and by one extra evaluation
  // after training.
  virtual bool IncludeFinalMetrics() { return false; }

  // Runs only the forward pass, for `bench --inference`. All ranks get batches of the same size.
  virtual void RunModel(const Batch& batch) { Add(batch); }
};

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_TRAIN_EVALUATOR_H_
