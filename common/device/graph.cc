#include "common/device/graph.h"

#include <utility>

#include "c10/util/Exception.h"
#include "common/device/cuda.h"
#include "common/device/op_recording.h"

namespace trainmark {
namespace {

cuda::CapturedGraph CaptureByRecording(absl::FunctionRef<void()> work) {
  work();
  OpRecording recording = OpRecording::Record(work);
  for (const OpRecording::Call& call : recording.calls()) {
    TORCH_CHECK(!call.waits, "a graph cannot hold what waits for the device: ", call.text);
  }
  return {.replay = [recording = std::move(recording)] { recording.Replay(); }};
}

}  // namespace

const FastPath kGraph({.name = "graph", .on_gpu = true});

Graph::Graph(torch::Device device, absl::FunctionRef<void()> work, const Graph* sibling)
    : capture_(device.is_cuda()
                   ? cuda::Capture(device, work, sibling ? &sibling->capture_ : nullptr)
                   : CaptureByRecording(work)) {}

}  // namespace trainmark
