// Captures device work once, and replays it without running the host code again.

#ifndef TRAINMARK_COMMON_DEVICE_GRAPH_H_
#define TRAINMARK_COMMON_DEVICE_GRAPH_H_

#include "absl/functional/function_ref.h"
#include "common/device/cuda.h"
#include "common/device/fast_path.h"
#include "torch/types.h"

namespace trainmark {

// The fast path that captures a whole training step once, and then replays it.
extern const FastPath kGraph;

// A CUDA graph on a GPU, and an OpRecording on a CPU. A replay reads and writes the same tensors
// that were captured, with the same scalar arguments.
//
//   torch::Tensor y;
//   const Graph graph(device, [&] { y = x * 2; });
//   x.copy_(next);
//   graph.Replay();  // Now y is next * 2.
class Graph {
 public:
  // Captures `work`, whose side effects happen a few times in the process. Throws, as LibTorch
  // does, if `work` waits for the device. All ranks must capture and replay together, and destroy a
  // graph before their Communicator.
  //
  // If `sibling` is not null, the two graphs use the same memory for the tensors that they
  // allocate. A replay of either graph may then overwrite the results of the other.
  Graph(torch::Device device, absl::FunctionRef<void()> work, const Graph* sibling = nullptr);

  // Queues the work on the current stream. Never waits for the device.
  void Replay() const { capture_.replay(); }

 private:
  cuda::CapturedGraph capture_;
};

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_DEVICE_GRAPH_H_
