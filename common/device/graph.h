#ifndef TRAINMARK_COMMON_DEVICE_GRAPH_H_
#define TRAINMARK_COMMON_DEVICE_GRAPH_H_

#include "absl/functional/function_ref.h"
#include "common/device/cuda.h"
#include "common/device/fast_path.h"
#include "torch/types.h"

namespace trainmark {

// A whole training step is captured once, and then replayed.
extern const FastPath kGraph;

// Work that is replayed without the host's code: by a CUDA graph on a GPU, and by a Tape on a CPU.
// A replay reads and writes the very tensors that were captured, with the same scalars.
//
//   torch::Tensor y;
//   const Graph graph(device, [&] { y = x * 2; });
//   x.copy_(next);
//   graph.Replay();  // Now y is next * 2.
class Graph {
 public:
  // The effects of `work` happen a few times over. If it waits for the device this throws, as
  // LibTorch does. All ranks capture and replay together, and destroy a graph before their
  // Communicator.
  //
  // With a `sibling`, the two use the same memory for the tensors that their work makes. Then a
  // replay of either may overwrite the results of the other.
  Graph(torch::Device device, absl::FunctionRef<void()> work, const Graph* sibling = nullptr);

  // On the current stream. Never waits for the device.
  void Replay() const { capture_.replay(); }

 private:
  cuda::Captured capture_;
};

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_DEVICE_GRAPH_H_
