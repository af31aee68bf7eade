#include "common/kernels/rope/rope.h"

#include "common/device/fast_path.h"
#include "common/kernels/launch.h"
#include "common/kernels/rope/cpu.h"
#include "common/kernels/rope/gpu.h"
#include "common/kernels/rope/pass.h"
#include "torch/autograd.h"

namespace trainmark {
namespace {

using torch::autograd::AutogradContext;
using torch::autograd::variable_list;

const FastPath kRope({.name = "rope", .on_cpu = FastPath::OnCpu::kByDefault, .on_gpu = true});

void Run(const torch::Tensor& qkv, const AttentionHeads& parts, const torch::Tensor& rotations,
         bool backward) {
  const RopePass pass = {.tokens = qkv.size(0) * qkv.size(1),
                         .length = static_cast<int>(qkv.size(1)),
                         .query_heads = static_cast<int>(parts.queries.size(2)),
                         .groups = static_cast<int>(parts.keys.size(2)),
                         .width = static_cast<int>(qkv.size(3)),
                         .backward = backward,
                         .rotations = DataAs<float>(rotations),
                         .qkv = qkv.data_ptr(),
                         .queries = parts.queries.data_ptr(),
                         .keys = parts.keys.data_ptr(),
                         .values = parts.values.data_ptr()};
  if (!ActsAsGpu(qkv.device())) return cpu::Rope(pass, qkv.scalar_type() == torch::kBFloat16);
  WithStorageType(qkv.scalar_type(), [&]<typename T>() {
    LaunchThreads(qkv.device(), qkv.numel() / (2 * gpu::kPackSize), gpu::RotateHeads<T>{pass},
                  {qkv, parts.queries, parts.keys, parts.values, rotations});
  });
}

struct FusedRope : torch::autograd::Function<FusedRope> {
  static variable_list forward(AutogradContext* context, const torch::Tensor& qkv,
                               int64_t query_heads, const torch::Tensor& rotations) {
    const auto new_heads = [&](int64_t count) {
      return qkv.new_empty({qkv.size(0), qkv.size(1), count, qkv.size(3)});
    };
    const int64_t groups = (qkv.size(2) - query_heads) / 2;
    const AttentionHeads parts = {new_heads(query_heads), new_heads(groups), new_heads(groups)};
    Run(qkv, parts, rotations, /*backward=*/false);
    context->save_for_backward({rotations});
    context->saved_data["shape"] = qkv.sizes();
    return {parts.queries, parts.keys, parts.values};
  }

  static variable_list backward(AutogradContext* context, const variable_list& gradients) {
    const torch::Tensor result = gradients[0].new_empty(context->saved_data["shape"].toIntVector());
    Run(result, {gradients[0].contiguous(), gradients[1].contiguous(), gradients[2].contiguous()},
        context->get_saved_variables()[0], /*backward=*/true);
    return {result, {}, {}};
  }
};

}  // namespace

AttentionHeads SplitAndRotate(const torch::Tensor& qkv, int64_t query_heads,
                              const torch::Tensor& rotations) {
  TORCH_CHECK(rotations.size(0) == qkv.size(1) && rotations.size(1) == qkv.size(3));
  if (!KernelsTakeRows(qkv.device(), qkv.scalar_type(), qkv.size(3) / 2)) {
    return SplitAndRotateReference(qkv, query_heads, rotations);
  }
  kRope.Qualify({qkv}, [&](const Tensors& copies) -> Tensors {
    const AttentionHeads parts = SplitAndRotate(copies[0], query_heads, rotations);
    return {parts.queries, parts.keys, parts.values};
  });
  if (!kRope.IsOn(qkv.device())) return SplitAndRotateReference(qkv, query_heads, rotations);
  const variable_list parts =
      FusedRope::apply(qkv.contiguous(), query_heads, rotations.contiguous());
  return {parts[0], parts[1], parts[2]};
}

}  // namespace trainmark
