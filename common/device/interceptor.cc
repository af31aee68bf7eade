#include "common/device/interceptor.h"

#include <algorithm>
#include <utility>

#include "absl/cleanup/cleanup.h"
#include "absl/strings/match.h"
#include "c10/core/impl/LocalDispatchKeySet.h"
#include "torch/library.h"
#include "torch/types.h"

namespace trainmark {
namespace {

// LibTorch reserves this dispatch key for outside projects. It is dispatched after autocast and
// autograd.
constexpr c10::DispatchKey kInterceptionKey = c10::DispatchKey::Fake;

// An entry in this thread's stack of active interceptors.
struct Watcher {
  Interceptor* interceptor;
  const Watcher* outer;
};

thread_local const Watcher* innermost = nullptr;

// Calls `work` with the innermost interceptor, which is suspended for the duration.
void Bypass(absl::FunctionRef<void(Interceptor&)> work) {
  const Watcher* const bypassed = std::exchange(innermost, innermost->outer);
  const absl::Cleanup restore = [&] { innermost = bypassed; };
  const c10::impl::ExcludeDispatchKeyGuard unless_others_watch(
      innermost == nullptr ? c10::DispatchKeySet(kInterceptionKey) : c10::DispatchKeySet());
  work(*bypassed->interceptor);
}

void Intercept(const c10::OperatorHandle& op, torch::jit::Stack* stack) {
  if (innermost != nullptr) {
    return Bypass([&](Interceptor& interceptor) { interceptor.OnOperator(op, *stack); });
  }
  // LibTorch's own threads inherit the dispatch key, but have no interceptor.
  const c10::impl::ExcludeDispatchKeyGuard unwatched(kInterceptionKey);
  op.callBoxed(stack);
}

}  // namespace

void Interceptor::Watch(absl::FunctionRef<void()> work) {
  torch::Library library(torch::Library::IMPL, "_", kInterceptionKey, __FILE__, __LINE__);
  if (innermost == nullptr)
    library.fallback(torch::CppFunction::makeFromBoxedFunction<Intercept>());
  const c10::impl::IncludeDispatchKeyGuard intercept(kInterceptionKey);
  const Watcher watcher = {this, innermost};
  innermost = &watcher;
  const absl::Cleanup stop = [&] { innermost = watcher.outer; };
  work();
}

void RunDirectly(DirectCall call) {
  if (innermost == nullptr) return call.run();
  Bypass([&](Interceptor& interceptor) {
    RunDirectly(call);
    interceptor.OnDirectCall(std::move(call));
  });
}

bool WaitsForDevice(const c10::OperatorHandle& op, std::span<const c10::IValue> arguments) {
  const std::string& name = op.operator_name().name;
  // Indexing waits only for a mask, whose true elements must be counted.
  if (name == "aten::index" || absl::StrContains(name, "index_put")) {
    return std::ranges::any_of(arguments[1].toListRef(), [](const c10::IValue& index) {
      return index.isTensor() && index.toTensor().defined() &&
             index.toTensor().scalar_type() == torch::kBool;
    });
  }
  if (name == "aten::copy_") {
    return arguments[0].toTensor().device() != arguments[1].toTensor().device();
  }
  if (name == "aten::_to_copy" || name == "aten::to") {
    return std::ranges::any_of(arguments, [&](const c10::IValue& argument) {
      return argument.isDevice() && argument.toDevice() != arguments[0].toTensor().device();
    });
  }
  return op.hasTag(at::Tag::data_dependent_output) || op.hasTag(at::Tag::dynamic_output_shape);
}

void ForEachTensor(const c10::IValue& value, absl::FunctionRef<void(const at::Tensor&)> use) {
  if (value.isList()) {
    for (const c10::IValue& item : value.toListRef()) ForEachTensor(item, use);
  } else if (value.isTensor() && value.toTensor().defined()) {
    use(value.toTensor());
  }
}

}  // namespace trainmark
