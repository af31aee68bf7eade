// What a CUDA graph does, on a CPU: it keeps the operators that some work called, with their scalar
// arguments and the addresses of their tensors, and replays them without the code in between. So
// work that would go wrong in a graph goes wrong on a tape, where no GPU is needed to see it.
// It cannot see a read through a pointer, nor a copy to the host unless the work runs on the
// stand-in device.

#ifndef TRAINMARK_COMMON_DEVICE_TAPE_H_
#define TRAINMARK_COMMON_DEVICE_TAPE_H_

#include <functional>
#include <string>
#include <vector>

#include "absl/functional/function_ref.h"

namespace trainmark {

class Tape {
 public:
  struct Call {
    // The operator, the types and shapes of its tensors, and the values of its other arguments.
    std::string text;
    // Whether on a GPU the host would have to wait for a result, as it does for item or nonzero.
    bool waits = false;
    std::function<void()> replay;
  };

  // Runs `work` on this thread. The tape keeps every tensor that it touched alive.
  static Tape Record(absl::FunctionRef<void()> work);

  void Replay() const;

  const std::vector<Call>& calls() const { return calls_; }

 private:
  std::vector<Call> calls_;
};

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_DEVICE_TAPE_H_
