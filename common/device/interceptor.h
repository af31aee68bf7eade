// Watches all the work that a thread gives its device: LibTorch's operators after autocast and
// autograd, those of backward included, and the calls that reach a stream by other ways. It serves
// a CPU that emulates a GPU, where backward runs on the calling thread.

#ifndef TRAINMARK_COMMON_DEVICE_INTERCEPTOR_H_
#define TRAINMARK_COMMON_DEVICE_INTERCEPTOR_H_

#include <cstdint>
#include <functional>
#include <span>
#include <string>

#include "ATen/core/dispatch/Dispatcher.h"
#include "absl/functional/function_ref.h"
#include "common/device/direct_call.h"

namespace trainmark {

class Interceptor {
 public:
  virtual ~Interceptor() = default;

  // Runs `work` on this thread. One that is already watching sees what this one passes on.
  void Watch(absl::FunctionRef<void()> work);

  // The arguments are on top of the stack. This must put the results in their place, usually by
  // `op.callBoxed(&stack)`. It is not told of what it calls itself.
  virtual void OnOperator(const c10::OperatorHandle& op, torch::jit::Stack& stack) = 0;

  // Called once the call has run.
  virtual void OnDirectCall(DirectCall call) = 0;
};

// Whether on a GPU the host would have to wait for the operator's result, as it does for item,
// nonzero, or a copy between the host and the stand-in device.
bool WaitsForDevice(const c10::OperatorHandle& op, std::span<const c10::IValue> arguments);

// Calls `use` on each defined tensor in `value`, which may be a list.
void ForEachTensor(const c10::IValue& value, absl::FunctionRef<void(const at::Tensor&)> use);

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_DEVICE_INTERCEPTOR_H_
