#include "common/device/cost_meter.h"

#include <optional>
#include <span>
#include <string>
#include <utility>

#include "absl/strings/strip.h"
#include "common/device/interceptor.h"
#include "common/device/operator_traffic.h"
#include "common/device/products.h"
#include "common/device/stand_in.h"

namespace trainmark {
namespace {

// "trainmark::gpu::SumStrips<trainmark::gpu::Gradient<float>>" is "SumStrips<Gradient<float>>".
std::string WithoutNamespaces(std::string name) {
  for (size_t end = 0; (end = name.find("::")) != std::string::npos;) {
    const size_t start = name.find_last_of("<, ", end) + 1;
    name.erase(start, end + 2 - start);
  }
  return name;
}

struct CostMeter final : Interceptor {
  void OnOperator(const c10::OperatorHandle& op, torch::jit::Stack& stack) override {
    const c10::FunctionSchema& schema = op.schema();
    const std::string name(absl::StripPrefix(schema.name(), "aten::"));
    const torch::jit::Stack arguments(stack.end() - schema.arguments().size(), stack.end());
    const std::optional<SkippedProduct> product = SkipProduct(name, arguments);
    if (product && schema.arguments().back().is_out()) {
      arguments.back().toTensor().zero_();
      torch::jit::drop(stack, arguments.size());
      stack.push_back(arguments.back());
    } else if (product) {
      torch::jit::drop(stack, arguments.size());
      stack.insert(stack.end(), product->results.begin(), product->results.end());
    } else {
      op.callBoxed(&stack);
    }

    const std::span results = std::span(stack).last(schema.returns().size());
    bool on_device = false;
    const auto note = [&](const at::Tensor& one) { on_device |= IsGpuOrStandIn(one.device()); };
    for (const c10::IValue& argument : arguments) ForEachTensor(argument, note);
    for (const c10::IValue& result : results) ForEachTensor(result, note);
    if (!on_device) return;

    Cost cost = TrafficOf(schema, arguments, results);
    cost.flops = product ? product->flops : 0;
    cost.host_waits = WaitsForDevice(op, arguments);
    if (cost.launches > 0 || cost.host_waits > 0) table.operators[name].Add(cost);
  }

  void OnDirectCall(DirectCall call) override {
    if (call.kind == DirectCall::kStreamWait) return;
    auto& rows = call.kind == DirectCall::kKernel ? table.operators : table.collectives;
    rows[WithoutNamespaces(call.name)].Add({.bytes = 1.0 * call.bytes, .launches = 1});
  }

  CostTable table;
};

}  // namespace

CostTable MeasureCost(absl::FunctionRef<void()> work) {
  CostMeter meter;
  meter.Watch(work);
  return std::move(meter.table);
}

}  // namespace trainmark
