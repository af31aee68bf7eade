#ifndef TRAINMARK_COMMON_DEVICE_TRACE_H_
#define TRAINMARK_COMMON_DEVICE_TRACE_H_

#include "ATen/record_function.h"
#include "absl/status/status.h"
#include "common/base/files.h"
#include "torch/types.h"

namespace trainmark {

// Names what this thread does while the object lives, in a Trace and as an NVTX range.
class TraceRange {
 public:
  explicit TraceRange(const char* name);
  TraceRange(const TraceRange&) = delete;
  TraceRange& operator=(const TraceRange&) = delete;
  ~TraceRange();

 private:
  at::RecordFunction record_{at::RecordScope::USER_SCOPE};
};

// Records this thread's ranges and operators, and a GPU's kernels and copies, with PyTorch's
// profiler. It starts when it is made, and there is one at a time.
class Trace {
 public:
  explicit Trace(torch::Device device);
  Trace(const Trace&) = delete;
  Trace& operator=(const Trace&) = delete;
  ~Trace();

  // Waits for the device, stops, and writes the JSON that Perfetto reads. Call it at most once.
  absl::Status Save(const Path& file);

 private:
  torch::Device device_;
  bool recording_ = true;
};

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_DEVICE_TRACE_H_
