#include "common/device/op_recording.h"

#include <sstream>
#include <utility>

#include "common/device/interceptor.h"
#include "torch/types.h"

namespace trainmark {
namespace {

using torch::jit::Stack;

void Print(const c10::IValue& value, std::ostream& out) {
  if (value.isList()) {
    out << "[ ";
    for (const c10::IValue& item : value.toListRef()) Print(item, out);
    out << "] ";
  } else if (!value.isTensor()) {
    out << value << " ";
  } else if (const torch::Tensor& tensor = value.toTensor(); !tensor.defined()) {
    out << "None ";
  } else if (tensor.unsafeGetTensorImpl()->is_wrapped_number()) {
    out << c10::IValue(tensor.item()) << " ";
  } else {
    out << tensor.scalar_type() << tensor.sizes() << " ";
  }
}

std::string Describe(const c10::OperatorHandle& op, const Stack& arguments) {
  std::ostringstream out;
  out << op.operator_name() << " ";
  for (const c10::IValue& argument : arguments) Print(argument, out);
  return out.str();
}

// Copies a replayed call's result into the recorded tensor, which is the one that later calls read.
void Overwrite(const c10::IValue& recorded, const c10::IValue& fresh) {
  if (recorded.isList()) {
    const auto items = recorded.toListRef();
    for (size_t i = 0; i < items.size(); ++i) Overwrite(items[i], fresh.toListRef()[i]);
  } else if (recorded.isTensor() && recorded.toTensor().defined() &&
             !recorded.toTensor().is_alias_of(fresh.toTensor())) {
    recorded.toTensor().copy_(fresh.toTensor());
  }
}

// Returns the last `count` values of `stack`. A graph captures addresses, so each tensor is
// replaced by an alias, which keeps its memory if the original is later given other data.
Stack AliasesOf(const Stack& stack, size_t count) {
  Stack values(stack.end() - count, stack.end());
  for (c10::IValue& value : values) {
    if (value.isTensor() && value.toTensor().defined()) value = value.toTensor().tensor_data();
  }
  return values;
}

struct Recorder final : Interceptor {
  void OnOperator(const c10::OperatorHandle& op, Stack& stack) override {
    const Stack arguments = AliasesOf(stack, op.schema().arguments().size());
    OpRecording::Call call = {.text = Describe(op, arguments),
                              .waits = WaitsForDevice(op, arguments)};
    op.callBoxed(stack);
    const Stack results = AliasesOf(stack, op.schema().returns().size());
    call.replay = [op, arguments, results] {
      Stack again = arguments;
      op.callBoxed(again);
      for (size_t i = 0; i < results.size(); ++i) Overwrite(results[i], again[i]);
    };
    calls.push_back(std::move(call));
  }

  void OnDirectCall(DirectCall call) override {
    calls.push_back({.text = std::move(call.name), .replay = std::move(call.run)});
  }

  std::vector<OpRecording::Call> calls;
};

}  // namespace

OpRecording OpRecording::Record(absl::FunctionRef<void()> work) {
  Recorder recorder;
  recorder.Watch(work);
  OpRecording recording;
  recording.calls_ = std::move(recorder.calls);
  return recording;
}

void OpRecording::Replay() const {
  const at::AutoDispatchBelowADInplaceOrView as_recorded;
  for (const Call& call : calls_) call.replay();
}

}  // namespace trainmark
