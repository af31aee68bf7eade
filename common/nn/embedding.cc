#include "common/nn/embedding.h"

#include "common/kernels/launch.h"
#include "torch/autograd.h"

namespace trainmark {
namespace {

using torch::autograd::AutogradContext;
using torch::autograd::variable_list;

// Reads `values`, and gives their gradient to `weight`.
struct LookUp : torch::autograd::Function<LookUp> {
  static torch::Tensor forward(AutogradContext* context, const torch::Tensor& weight,
                               const torch::Tensor& values, const torch::Tensor& tokens) {
    context->save_for_backward({tokens});
    context->saved_data["rows"] = weight.size(0);
    // Rounding every row makes the result the same whether or not the table has a rounded copy.
    return values.index_select(0, tokens).to(AutocastType(values.device())).to(torch::kFloat);
  }

  static variable_list backward(AutogradContext* context, const variable_list& gradients) {
    return {torch::embedding_dense_backward(gradients[0], context->get_saved_variables()[0],
                                            context->saved_data["rows"].toInt(),
                                            /*padding_idx=*/-1, /*scale_grad_by_freq=*/false),
            {},
            {}};
  }
};

}  // namespace

torch::Tensor Embed(const torch::Tensor& tokens, const Linear& table) {
  return LookUp::apply(table.weight, table.matrix().values(), tokens);
}

}  // namespace trainmark
