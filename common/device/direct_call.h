// Work that reaches a GPU's stream without going through a LibTorch operator, such as our own
// kernels and collectives. Pass such work to RunDirectly, so that an OpRecording can replay it and
// the cost meter can count it.

#ifndef TRAINMARK_COMMON_DEVICE_DIRECT_CALL_H_
#define TRAINMARK_COMMON_DEVICE_DIRECT_CALL_H_

#include <cstdint>
#include <functional>
#include <string>

namespace trainmark {

struct DirectCall {
  enum Kind {
    kKernel,      // One of our kernels. `bytes` is its device memory traffic.
    kCollective,  // The start of a collective. `bytes` is what this rank passes in.
    kStreamWait,  // The stream waits for collectives. The host does not block.
  };

  Kind kind;
  std::string name;
  int64_t bytes;
  std::function<void()> run;
};

// Calls `call.run`, and then reports the call to this thread's interceptors, if there are any.
void RunDirectly(DirectCall call);

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_DEVICE_DIRECT_CALL_H_
