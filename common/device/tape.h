// What a CUDA graph does, on a CPU: it keeps the operators that some work called, with their scalar
// arguments and the addresses of their tensors, and replays them without the code in between. So
// work that would go wrong in a graph goes wrong on a tape, where no GPU is needed to see it.
// It cannot see a copy to the host or a read through a pointer, which call no operator on a CPU.

#ifndef TRAINMARK_COMMON_DEVICE_TAPE_H_
#define TRAINMARK_COMMON_DEVICE_TAPE_H_

#include <functional>
#include <string>
#include <string_view>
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

// Runs `work`, which a tape that is recording takes as one call. It is for what reaches a GPU's
// stream other than through an operator: our own kernels, and collectives.
void RunAsOneCall(std::string_view name, std::function<void()> work);

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_DEVICE_TAPE_H_
