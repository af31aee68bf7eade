// Profiling: named ranges, and traces from PyTorch's profiler.

#ifndef TRAINMARK_COMMON_DEVICE_TRACE_H_
#define TRAINMARK_COMMON_DEVICE_TRACE_H_

#include "ATen/record_function.h"
#include "absl/status/status.h"
#include "common/base/files.h"
#include "torch/types.h"

namespace trainmark {

// Labels what this thread does while the object lives. The label appears in a Trace and as an NVTX
// range.
class TraceRange {
 public:
  explicit TraceRange(const char* name);
  TraceRange(const TraceRange&) = delete;
  TraceRange& operator=(const TraceRange&) = delete;
  ~TraceRange();

 private:
  at::RecordFunction record_{at::RecordScope::USER_SCOPE};
};

// Records this thread's ranges and operators, and a GPU's kernels and copies. Recording starts on
// construction. Only one Trace may exist at a time.
class Trace {
 public:
  explicit Trace(torch::Device device);
  Trace(const Trace&) = delete;
  Trace& operator=(const Trace&) = delete;
  ~Trace();

  // Waits for the device, stops recording, and writes JSON that Perfetto can read. Call it at most
  // once.
  absl::Status Save(const Path& file);

 private:
  torch::Device device_;
  bool recording_ = true;
};

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_DEVICE_TRACE_H_
