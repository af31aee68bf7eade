// LibTorch sees the stand-in device as "cpu:0" and the host as "cpu", so views, autograd and tensor
// options preserve the difference without help. CPU kernels reject a device index, so an
// Interceptor removes the index from each operator's arguments, and afterwards sets it on both the
// arguments and the results.

#include "common/device/stand_in.h"

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "absl/cleanup/cleanup.h"
#include "common/device/interceptor.h"
#include "torch/types.h"

namespace trainmark {
namespace {

c10::Device StandInDevice() { return {c10::kCPU, 0}; }

// TensorImpl has no setter for its device, but a derived class may name the member.
struct DeviceLabel : c10::TensorImpl {
  static void Set(const torch::Tensor& tensor, c10::Device device) {
    tensor.unsafeGetTensorImpl()->*(&DeviceLabel::device_opt_) = device;
  }
};

// As on a GPU, two kinds of mixing are allowed: reading a host scalar, and copying between the host
// and the device.
bool MixesHostAndDevice(const c10::OperatorHandle& op, std::span<const c10::IValue> arguments) {
  if (op.operator_name().name == "aten::copy_") return false;
  bool on_host = false;
  bool on_device = false;
  for (size_t i = 0; i < arguments.size(); ++i) {
    const bool written = op.schema().is_mutable({c10::SchemaArgType::input, i});
    ForEachTensor(arguments[i], [&](const torch::Tensor& tensor) {
      on_device |= IsGpuOrStandIn(tensor.device());
      on_host |= !IsGpuOrStandIn(tensor.device()) && (tensor.dim() > 0 || written);
    });
  }
  return on_host && on_device;
}

void RunOnStandIn(const c10::OperatorHandle& op, torch::jit::Stack& stack) {
  const std::span arguments = std::span(stack).last(op.schema().arguments().size());
  TORCH_CHECK(!MixesHostAndDevice(op, arguments), op.operator_name(),
              " was given tensors of both the host and the device");

  std::vector<torch::Tensor> on_device;
  std::optional<c10::Device> asked_for;
  for (c10::IValue& argument : arguments) {
    if (argument.isDevice()) asked_for = std::exchange(argument, c10::Device(c10::kCPU)).toDevice();
    ForEachTensor(argument, [&](const torch::Tensor& tensor) {
      if (IsGpuOrStandIn(tensor.device())) on_device.push_back(tensor);
    });
  }
  // copy_ returns its destination, which must stay on the device that it was on.
  const bool results_on_device = asked_for
                                     ? IsGpuOrStandIn(*asked_for)
                                     : !on_device.empty() && op.schema().name() != "aten::copy_";

  for (const torch::Tensor& tensor : on_device) DeviceLabel::Set(tensor, c10::kCPU);
  const absl::Cleanup relabel = [&] {
    for (const torch::Tensor& tensor : on_device) DeviceLabel::Set(tensor, StandInDevice());
  };
  op.callBoxed(&stack);
  if (!results_on_device) return;
  for (const c10::IValue& result : std::span(stack).last(op.schema().returns().size())) {
    ForEachTensor(result, [&](const torch::Tensor& tensor) { on_device.push_back(tensor); });
  }
}

struct StandIn final : Interceptor {
  void OnOperator(const c10::OperatorHandle& op, torch::jit::Stack& stack) override {
    RunOnStandIn(op, stack);
  }
  void OnDirectCall(DirectCall /*call*/) override {}
};

}  // namespace

void WithStandInDevice(absl::FunctionRef<void(c10::Device)> work) {
  StandIn().Watch([&] { work(StandInDevice()); });
}

}  // namespace trainmark
