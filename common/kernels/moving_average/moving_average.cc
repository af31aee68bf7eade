#include "common/kernels/moving_average/moving_average.h"

#include <algorithm>
#include <vector>

#include "absl/log/absl_check.h"
#include "common/device/fast_path.h"
#include "common/kernels/launch.h"
#include "common/kernels/moving_average/cpu.h"
#include "common/kernels/moving_average/gpu.h"

namespace trainmark {
namespace {

const FastPath kMovingAverage({.name = "moving_average",
                               .on_cpu = FastPath::OnCpu::kByDefault,
                               .on_gpu = true});

void UpdateOnGpu(std::span<const AveragedTensor> tensors, const torch::Tensor& gain,
                 const torch::Tensor& apply) {
  gpu::UpdateAverages kernel = {.gain = DataAs<float>(gain), .apply = DataAs<bool>(apply)};
  const auto launch = [&] {
    Launch(gain.device(), kernel.list.blocks(), kernel,
           Traffic({gain, apply}).Plus(3 * sizeof(float) * kernel.list.elements()));
    kernel.list = {};
  };
  for (const auto& [value, average] : tensors) {
    if (kernel.list.full()) launch();
    kernel.list.Add({value.numel(), DataAs<float>(value), DataAs<float>(average)});
  }
  launch();
}

void Qualify(std::span<const AveragedTensor> tensors, const torch::Tensor& gain,
             const torch::Tensor& apply) {
  // Qualify in batches, because copies of all the averages might not fit in memory. A full batch
  // needs more than one launch.
  constexpr size_t kAtOnce = 80;
  if (tensors.size() > kAtOnce) Qualify(tensors.subspan(kAtOnce), gain, apply);
  std::vector<AveragedTensor> some(tensors.begin(),
                                   tensors.begin() + std::min(tensors.size(), kAtOnce));
  Tensors averages(some.size());
  std::ranges::transform(some, averages.begin(), &AveragedTensor::average);
  kMovingAverage.Qualify(averages, [&](const Tensors& copies) {
    for (size_t i = 0; i < some.size(); ++i) some[i].average = copies[i];
    UpdateAverages(some, gain, apply);
    return Tensors();
  });
}

}  // namespace

void UpdateAverages(std::span<const AveragedTensor> tensors, const torch::Tensor& gain,
                    const torch::Tensor& apply) {
  const torch::NoGradGuard no_grad;
  if (kMovingAverage.IsQualifying()) Qualify(tensors, gain, apply);
  if (!kMovingAverage.IsOn(gain.device())) return UpdateAveragesReference(tensors, gain, apply);
  for (const auto& [value, average] : tensors) {
    ABSL_CHECK(value.is_non_overlapping_and_dense() && value.strides() == average.strides());
  }
  if (ActsAsGpu(gain.device())) return UpdateOnGpu(tensors, gain, apply);
  if (!apply.item<bool>()) return;
  for (const auto& [value, average] : tensors) {
    cpu::UpdateAverage(value.numel(), gain.item<float>(), DataAs<float>(value),
                       DataAs<float>(average));
  }
}

}  // namespace trainmark
