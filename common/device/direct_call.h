// Work that reaches a GPU's stream other than through one of LibTorch's operators. It goes through
// RunDirectly, so that a Tape can replay it and the cost meter can count it.

#ifndef TRAINMARK_COMMON_DEVICE_DIRECT_CALL_H_
#define TRAINMARK_COMMON_DEVICE_DIRECT_CALL_H_

#include <cstdint>
#include <functional>
#include <string>

namespace trainmark {

struct DirectCall {
  enum Kind {
    kKernel,      // One of ours. `bytes` is its traffic in the device's memory.
    kCollective,  // The start of one. `bytes` is what this rank hands over.
    kStreamWait,  // The stream waits for collectives, and the host does not.
  };

  Kind kind;
  std::string name;
  int64_t bytes;
  std::function<void()> run;
};

void RunDirectly(DirectCall call);

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_DEVICE_DIRECT_CALL_H_
