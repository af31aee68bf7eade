#ifndef TRAINMARK_COMMON_DEVICE_GRAPH_H_
#define TRAINMARK_COMMON_DEVICE_GRAPH_H_

#include <functional>

#include "absl/functional/function_ref.h"
#include "torch/types.h"

namespace trainmark {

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
  Graph(torch::Device device, absl::FunctionRef<void()> work);

  // On the current stream. Never waits for the device.
  void Replay() const { replay_(); }

 private:
  std::function<void()> replay_;
};

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_DEVICE_GRAPH_H_
