#include "common/device/tape.h"

#include <algorithm>
#include <sstream>
#include <utility>

#include "ATen/core/dispatch/Dispatcher.h"
#include "absl/cleanup/cleanup.h"
#include "absl/log/absl_check.h"
#include "absl/strings/match.h"
#include "c10/core/impl/LocalDispatchKeySet.h"
#include "torch/library.h"
#include "torch/types.h"

namespace trainmark {
namespace {

using torch::jit::Stack;

// LibTorch leaves this key to outside projects. It comes after autocast and autograd, so it sees
// the operators that reach a device, those of backward too.
constexpr c10::DispatchKey kKey = c10::DispatchKey::Fake;

thread_local std::vector<Tape::Call>* recording = nullptr;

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

bool Waits(const c10::OperatorHandle& op, const Stack& arguments) {
  // Indexing waits only for a mask, whose true elements must be counted.
  const std::string& name = op.operator_name().name;
  if (name == "aten::index" || absl::StrContains(name, "index_put")) {
    return std::ranges::any_of(arguments[1].toListRef(), [](const c10::IValue& index) {
      return index.isTensor() && index.toTensor().defined() &&
             index.toTensor().scalar_type() == torch::kBool;
    });
  }
  return op.hasTag(at::Tag::data_dependent_output) || op.hasTag(at::Tag::dynamic_output_shape);
}

// Later calls read the tensors that were recorded, so new results go there.
void Overwrite(const c10::IValue& recorded, const c10::IValue& fresh) {
  if (recorded.isList()) {
    const auto items = recorded.toListRef();
    for (size_t i = 0; i < items.size(); ++i) Overwrite(items[i], fresh.toListRef()[i]);
  } else if (recorded.isTensor() && recorded.toTensor().defined() &&
             !recorded.toTensor().is_alias_of(fresh.toTensor())) {
    recorded.toTensor().copy_(fresh.toTensor());
  }
}

void RecordOperator(const c10::OperatorHandle& op, Stack* stack) {
  const c10::impl::ExcludeDispatchKeyGuard not_its_parts(kKey);
  if (recording == nullptr) return op.callBoxed(stack);
  const Stack arguments(stack->end() - op.schema().arguments().size(), stack->end());
  Tape::Call call = {.text = Describe(op, arguments), .waits = Waits(op, arguments)};
  op.callBoxed(stack);
  const Stack results(stack->end() - op.schema().returns().size(), stack->end());
  call.replay = [op, arguments, results] {
    Stack again = arguments;
    op.callBoxed(again);
    for (size_t i = 0; i < results.size(); ++i) Overwrite(results[i], again[i]);
  };
  recording->push_back(std::move(call));
}

}  // namespace

Tape Tape::Record(absl::FunctionRef<void()> work) {
  ABSL_CHECK(recording == nullptr);
  torch::Library library(torch::Library::IMPL, "_", kKey, __FILE__, __LINE__);
  library.fallback(torch::CppFunction::makeFromBoxedFunction<RecordOperator>());
  const c10::impl::IncludeDispatchKeyGuard intercept(kKey);
  Tape tape;
  recording = &tape.calls_;
  {
    const absl::Cleanup stop = [] { recording = nullptr; };
    work();
  }
  return tape;
}

void Tape::Replay() const {
  const at::AutoDispatchBelowADInplaceOrView as_recorded;
  for (const Call& call : calls_) call.replay();
}

void RunAsOneCall(std::string_view name, std::function<void()> work) {
  if (recording == nullptr) return work();
  const c10::impl::ExcludeDispatchKeyGuard not_its_parts(kKey);
  work();
  recording->push_back({.text = std::string(name), .replay = std::move(work)});
}

}  // namespace trainmark
