#include "workloads/dlrm/kernels/embedding.h"

#include "absl/log/absl_check.h"
#include "common/kernels/choice.h"
#include "workloads/dlrm/kernels/cpu_rows.h"

namespace trainmark::dlrm {
namespace {

EmbeddingKernels KernelsFor(const Lookup& lookup, int64_t width) {
  ABSL_CHECK(lookup.ids.is_contiguous());
  ABSL_CHECK_LE(lookup.ids.size(0) * lookup.bags.count, INT32_MAX);
  const torch::Device device = lookup.ids.device();
  if (!IsFused(width, device)) return EmbeddingReference();
  return ActsAsGpu(device) ? EmbeddingOnGpu() : EmbeddingOnCpu();
}

}  // namespace

bool IsFused(int64_t width, torch::Device device) {
  return width % cpu::kRowUnit == 0 && UseFast(Kernel::kEmbedding, device);
}

torch::Tensor SumBags(const Lookup& lookup, const torch::Tensor& weight, torch::Dtype type) {
  if (lookup.ids.size(0) == 0 || lookup.bags.count == 0) {
    return weight.new_empty({lookup.ids.size(0), lookup.bags.count, weight.size(1)}, type);
  }
  return KernelsFor(lookup, weight.size(1)).sum_bags(lookup, weight.detach(), type);
}

void UpdateRows(const Lookup& lookup, const torch::Tensor& gradient, const Trained& rows,
                const UpdateStep& step) {
  if (gradient.numel() == 0) return;
  KernelsFor(lookup, gradient.size(2)).update_rows(lookup, gradient.contiguous(), rows, step);
}

torch::Tensor SquaredNormOfRows(const Lookup& lookup, const torch::Tensor& gradient) {
  if (gradient.numel() == 0) return gradient.new_zeros({}, torch::kFloat);
  return KernelsFor(lookup, gradient.size(2)).squared_norm_of_rows(lookup, gradient.contiguous());
}

}  // namespace trainmark::dlrm
