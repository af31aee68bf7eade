#include "common/device/trace.h"

#include <set>

#include "absl/strings/str_cat.h"
#include "common/base/status_macros.h"
#include "common/device/cuda.h"
#include "common/device/device.h"
#include "torch/csrc/autograd/profiler_kineto.h"

namespace trainmark {

namespace profiler = torch::autograd::profiler;

TraceRange::TraceRange(const char* name) {
  if (record_.isActive()) record_.before(name);
  cuda::PushRange(name);
}

TraceRange::~TraceRange() { cuda::PopRange(); }

Trace::Trace(torch::Device device) : device_(device) {
  const profiler::ProfilerConfig config(profiler::ProfilerState::KINETO,
                                        /*report_input_shapes=*/true);
  std::set activities = {profiler::ActivityType::CPU};
  if (device.is_cuda()) activities.insert(profiler::ActivityType::CUDA);
  Synchronize(device);
  profiler::prepareProfiler(config, activities);
  profiler::enableProfiler(config, activities);
}

Trace::~Trace() {
  if (recording_) profiler::disableProfiler();
}

absl::Status Trace::Save(const Path& file) {
  Synchronize(device_);
  recording_ = false;
  const auto result = profiler::disableProfiler();
  TM_RETURN_IF_ERROR(CreateFolder(file.parent_path()));
  TM_RETURN_IF_ERROR(RemoveRecursively(file));
  result->save(file);  // save() reports no errors, so check that the file exists.
  return Exists(file) ? absl::OkStatus()
                      : absl::UnavailableError(absl::StrCat("cannot write ", file.string()));
}

}  // namespace trainmark
