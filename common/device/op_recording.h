// Imitates a CUDA graph on a CPU. It records the operators that some work calls, with their scalar
// arguments and their tensors, and replays them without the host code in between. Work that would
// go wrong in a CUDA graph therefore goes wrong here too, and no GPU is needed to see it.
//
// A recording misses reads through a raw pointer. It also misses copies to the host, unless the
// work runs on the stand-in device (stand_in.h).

#ifndef TRAINMARK_COMMON_DEVICE_OP_RECORDING_H_
#define TRAINMARK_COMMON_DEVICE_OP_RECORDING_H_

#include <functional>
#include <string>
#include <vector>

#include "absl/functional/function_ref.h"

namespace trainmark {

class OpRecording {
 public:
  struct Call {
    // The operator, the types and shapes of its tensors, and the values of its other arguments.
    std::string text;
    // Whether on a GPU the host would have to wait for a result, as it does for item or nonzero.
    bool waits = false;
    std::function<void()> replay;
  };

  // Runs `work` on this thread. The recording keeps alive every tensor that `work` touched.
  static OpRecording Record(absl::FunctionRef<void()> work);

  void Replay() const;

  const std::vector<Call>& calls() const { return calls_; }

 private:
  std::vector<Call> calls_;
};

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_DEVICE_OP_RECORDING_H_
