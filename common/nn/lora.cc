#include "common/nn/lora.h"

#include <cstdint>
#include <utility>
#include <vector>

#include "common/base/random.h"
#include "common/kernels/dropout/dropout.h"
#include "common/nn/module_path.h"
#include "torch/csrc/autograd/custom_function.h"

namespace trainmark {
namespace {

using torch::autograd::AutogradContext;
using torch::autograd::variable_list;

// What both directions of one call need, besides its differentiable operands.
struct AdapterCall : torch::CustomClassHolder {
  torch::Tensor Drop(const torch::Tensor& x) const {
    return keys.defined() ? KeyedDropout(x, keys, salt, dropout) : x;
  }

  // Calls `visit(outputs, hidden, up)` with each part's views of three matrices: the columns of
  // [N, out] and [N, parts * rank], and the rows of the joined B matrices.
  template <typename Visit>
  void ForEachPart(const torch::Tensor& outputs, const torch::Tensor& hidden,
                   const torch::Tensor& up, Visit visit) const {
    const int64_t rank = up.size(1);
    for (int64_t index = 0, row = 0; const LowRankAdapter::Part& part : parts) {
      visit(outputs.narrow(1, part.first_output, part.outputs),
            hidden.narrow(1, rank * index++, rank), up.narrow(0, row, part.outputs));
      row += part.outputs;
    }
  }

  std::vector<LowRankAdapter::Part> parts;
  double scale = 1;
  double dropout = 0;
  torch::Tensor keys;
  uint32_t salt = 0;
};

// `down` and `up` are the parts' matrices, one below the other.
struct AddLowRank : torch::autograd::Function<AddLowRank> {
  static torch::Tensor forward(AutogradContext* context, const torch::Tensor& output,
                               const torch::Tensor& input, torch::Tensor down, torch::Tensor up,
                               const c10::intrusive_ptr<AdapterCall>& call) {
    down = down.to(output.dtype());
    up = (up * call->scale).to(output.dtype());
    const torch::Tensor hidden = call->Drop(input.to(output.dtype())).mm(down.t());
    call->ForEachPart(output, hidden, up, [](const auto& sum, const auto& low, const auto& matrix) {
      sum.addmm_(low, matrix.t());
    });
    context->mark_dirty({output});
    context->save_for_backward({input, hidden, down, up});
    context->saved_data["call"] = c10::IValue::make_capsule(call);
    return output;
  }

  static variable_list backward(AutogradContext* context, const variable_list& gradients) {
    const auto call =
        c10::static_intrusive_pointer_cast<AdapterCall>(context->saved_data["call"].toCapsule());
    const variable_list saved = context->get_saved_variables();
    const torch::Tensor& gradient = gradients[0];
    variable_list hidden_parts, up_parts;
    call->ForEachPart(gradient, /*hidden=*/saved[1], /*up=*/saved[3],
                      [&](const auto& upstream, const auto& low, const auto& matrix) {
                        hidden_parts.push_back(upstream.mm(matrix));
                        up_parts.push_back(upstream.t().mm(low));
                      });
    const torch::Tensor grad_hidden = torch::cat(hidden_parts, 1);
    return {gradient,
            context->needs_input_grad(1) ? call->Drop(grad_hidden.mm(saved[2])) : torch::Tensor(),
            grad_hidden.t().mm(call->Drop(saved[0].to(gradient.dtype()))),
            torch::cat(up_parts).to(torch::kFloat) * call->scale,
            {}};
  }
};

torch::Tensor Stacked(const std::vector<torch::Tensor>& matrices) {
  return matrices.size() == 1 ? matrices[0] : torch::cat(matrices);
}

}  // namespace

LowRankAdapter::LowRankAdapter(torch::nn::Module& root, std::vector<Part> parts, int64_t inputs,
                               Options options, torch::Device device)
    : parts_(std::move(parts)), options_(std::move(options)) {
  for (const Part& part : parts_) {
    down_.push_back(RegisterAt(root, part.path + ".lora_A.weight",
                               torch::empty({options_.rank, inputs}, device)));
    up_.push_back(RegisterAt(root, part.path + ".lora_B.weight",
                             torch::zeros({part.outputs, options_.rank}, device)));
  }
}

torch::Tensor LowRankAdapter::operator()(const torch::Tensor& input,
                                         const torch::Tensor& output) const {
  const auto call = c10::make_intrusive<AdapterCall>();
  call->parts = parts_;
  call->scale = options_.alpha / options_.rank;
  call->dropout = options_.dropout;
  if (options_.dropout > 0 && options_.dropout_keys) call->keys = *options_.dropout_keys;
  call->salt = RandomKey(/*seed=*/0, parts_[0].path).value();
  return AddLowRank::apply(output, input, Stacked(down_), Stacked(up_), call);
}

}  // namespace trainmark
