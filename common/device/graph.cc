#include "common/device/graph.h"

#include <utility>

#include "c10/util/Exception.h"
#include "common/device/cuda.h"
#include "common/device/tape.h"

namespace trainmark {
namespace {

cuda::Captured CaptureOnTape(absl::FunctionRef<void()> work) {
  work();
  Tape tape = Tape::Record(work);
  for (const Tape::Call& call : tape.calls()) {
    TORCH_CHECK(!call.waits, "a graph cannot hold what waits for the device: ", call.text);
  }
  return {.replay = [tape = std::move(tape)] { tape.Replay(); }};
}

}  // namespace

const FastPath kGraph({.name = "graph", .on_gpu = true});

Graph::Graph(torch::Device device, absl::FunctionRef<void()> work, const Graph* sibling)
    : capture_(device.is_cuda()
                   ? cuda::Capture(device, work, sibling ? &sibling->capture_ : nullptr)
                   : CaptureOnTape(work)) {}

}  // namespace trainmark
