// Intercepts all the work that a thread gives its device: LibTorch's operators below autocast and
// autograd, including the operators of backward, and direct calls (direct_call.h). It is meant for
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

  // Runs `work` on this thread under this interceptor. Interceptors nest: an outer one sees the
  // calls that an inner one passes on.
  void Watch(absl::FunctionRef<void()> work);

  // Called in place of each operator, with the arguments on top of `stack`. It must replace them
  // with the results, usually by `op.callBoxed(&stack)`. Operators that this method calls do not
  // come back to it.
  virtual void OnOperator(const c10::OperatorHandle& op, torch::jit::Stack& stack) = 0;

  // Called after a direct call has run.
  virtual void OnDirectCall(DirectCall call) = 0;
};

// Whether on a GPU the host would have to wait for the operator's result, as it does for item,
// nonzero, or a copy between the host and the stand-in device.
bool WaitsForDevice(const c10::OperatorHandle& op, std::span<const c10::IValue> arguments);

// Calls `use` on each defined tensor in `value`, which may be a list.
void ForEachTensor(const c10::IValue& value, absl::FunctionRef<void(const at::Tensor&)> use);

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_DEVICE_INTERCEPTOR_H_
