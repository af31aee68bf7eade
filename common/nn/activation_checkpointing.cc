#include "common/nn/activation_checkpointing.h"

#include <algorithm>
#include <iterator>
#include <memory>
#include <set>
#include <utility>
#include <vector>

#include "ATen/autocast_mode.h"
#include "common/device/precision.h"
#include "torch/autograd.h"
#include "torch/csrc/autograd/functions/accumulate_grad.h"

namespace trainmark {
namespace {

using torch::autograd::AutogradContext;

struct Segment : torch::CustomClassHolder {
  std::function<Tensors(const Tensors&)> function;
  Precision::Value precision = Precision::fp32;
  Tensors parameters;
  Tensors outputs;  // The results of the first call, until Recompute::forward takes them.
};

Precision::Value AutocastPrecision(torch::DeviceType device) {
  if (!at::autocast::is_autocast_enabled(device)) return Precision::fp32;
  return at::autocast::get_autocast_dtype(device) == torch::kHalf ? Precision::fp16
                                                                  : Precision::bf16;
}

Tensors AsLeaves(Tensors tensors) {
  for (torch::Tensor& tensor : tensors)
    tensor = tensor.detach().requires_grad_(tensor.requires_grad());
  return tensors;
}

// The leaves that `outputs` depend on, other than `inputs`.
Tensors FindParameters(const Tensors& outputs, const Tensors& inputs) {
  std::vector<torch::autograd::Edge> unvisited;
  for (const torch::Tensor& output : outputs)
    unvisited.push_back(torch::autograd::impl::gradient_edge(output));
  std::set<std::shared_ptr<torch::autograd::Node>> visited = {nullptr};
  Tensors parameters;
  while (!unvisited.empty()) {
    const auto node = unvisited.back().function;
    unvisited.pop_back();
    if (!visited.insert(node).second) continue;
    std::ranges::copy(node->next_edges(), std::back_inserter(unvisited));
    const auto* leaf = dynamic_cast<const torch::autograd::AccumulateGrad*>(node.get());
    const auto is_leaf = [&](const torch::Tensor& input) { return input.is_same(leaf->variable); };
    if (leaf != nullptr && std::ranges::none_of(inputs, is_leaf))
      parameters.push_back(leaf->variable);
  }
  return parameters;
}

// The operands are the segment's inputs, followed by its parameters. The outer graph therefore sees
// every use of a parameter, and sums the uses before it delivers the gradient.
struct Recompute : torch::autograd::Function<Recompute> {
  static Tensors forward(AutogradContext* context, at::TensorList operands,
                         const c10::intrusive_ptr<Segment>& segment) {
    context->save_for_backward(
        operands.slice(0, operands.size() - segment->parameters.size()).vec());
    context->saved_data["segment"] = c10::IValue::make_capsule(segment);
    context->set_materialize_grads(false);
    Tensors outputs, constants;
    for (const torch::Tensor& output : std::exchange(segment->outputs, {})) {
      outputs.push_back(output.detach());
      if (!output.requires_grad()) constants.push_back(outputs.back());
    }
    context->mark_non_differentiable(constants);
    return outputs;
  }

  static Tensors backward(AutogradContext* context, const Tensors& gradients) {
    const auto segment =
        c10::static_intrusive_pointer_cast<Segment>(context->saved_data["segment"].toCapsule());
    Tensors operands = AsLeaves(context->get_saved_variables());
    const Tensors outputs = [&] {
      const torch::AutoGradMode with_gradients(true);
      const Autocast autocast(segment->precision, operands[0].device());
      return segment->function(operands);
    }();
    std::ranges::copy(segment->parameters, std::back_inserter(operands));

    Tensors roots, root_gradients, wanted;
    for (size_t i = 0; i < outputs.size(); ++i) {
      if (!gradients[i].defined()) continue;
      roots.push_back(outputs[i]);
      root_gradients.push_back(gradients[i]);
    }
    std::ranges::copy_if(operands, std::back_inserter(wanted), &torch::Tensor::requires_grad);
    const Tensors found =
        torch::autograd::grad(roots, wanted, root_gradients, /*retain_graph=*/false,
                              /*create_graph=*/false, /*allow_unused=*/true);
    Tensors results(operands.size() + 1);
    auto next = found.begin();
    for (size_t i = 0; i < operands.size(); ++i) {
      if (operands[i].requires_grad()) results[i] = *next++;
    }
    return results;
  }
};

}  // namespace

Tensors WithActivationCheckpointing(const std::function<Tensors(const Tensors&)>& segment,
                                    const Tensors& inputs) {
  if (!torch::GradMode::is_enabled()) return segment(inputs);
  const auto call = c10::make_intrusive<Segment>();
  call->function = segment;
  call->precision = AutocastPrecision(inputs[0].device().type());
  // This call builds a graph only to find the parameters. The graph and its activations are freed
  // when Recompute takes the outputs.
  const Tensors leaves = AsLeaves(inputs);
  call->outputs = segment(leaves);
  call->parameters = FindParameters(call->outputs, leaves);
  Tensors operands = inputs;
  std::ranges::copy(call->parameters, std::back_inserter(operands));
  return Recompute::apply(at::TensorList(operands), call);
}

// Autograd saves an operator's input by reference, so replacing the tensor's data replaces what was
// saved. If the operator saved a copy or a view instead, no memory is gained and nothing goes
// wrong.
void FreeUntilBackward(const torch::Tensor& activation, const torch::Tensor& output,
                       std::function<torch::Tensor()> recompute) {
  if (!output.requires_grad()) return;
  activation.set_data(activation.new_empty({0}));
  // The hook lives as long as the whole graph, so it lets go of the tensors when it has run.
  const auto restore = std::make_shared<std::function<void()>>(
      [activation, recompute = std::move(recompute),
       precision = AutocastPrecision(activation.device().type())] {
        const Autocast autocast(precision, activation.device());
        activation.set_data(recompute());
      });
  output.register_hook([restore](const torch::Tensor& /*gradient*/) {
    if (*restore) std::exchange(*restore, nullptr)();
  });
}

}  // namespace trainmark
