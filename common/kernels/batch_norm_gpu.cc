#include "common/kernels/batch_norm_gpu.h"

#include <cstdint>

#include "common/kernels/gpu/batch_norm.h"
#include "common/kernels/gpu/channels.h"
#include "common/kernels/gpu/storage.h"
#include "common/kernels/launch.h"
#include "torch/autograd.h"

namespace trainmark {
namespace {

using gpu::Pack;
using torch::autograd::AutogradContext;
using torch::autograd::variable_list;

// What forward works out for each channel, as the rows of one tensor that backward reads.
enum Row { kMean, kInverseDeviation, kScale, kBias, kRows };

template <typename T = float>
T* RowOf(const torch::Tensor& rows, int row) {
  return reinterpret_cast<T*>(rows.data_ptr<float>() + row * rows.size(1));
}

gpu::Tiling TilingOf(const torch::Tensor& x) {
  return gpu::Tiling::For(x.numel() / x.size(1), x.size(1));
}

torch::Tensor Floats(c10::IntArrayRef shape, const torch::Tensor& beside) {
  return torch::empty(shape, beside.options().dtype(torch::kFloat));
}

// A view may start anywhere.
torch::Tensor AlignedForPacks(const torch::Tensor& x) {
  const bool aligned = reinterpret_cast<uintptr_t>(x.const_data_ptr()) % alignof(Pack<float>) == 0;
  return aligned ? x : x.clone();
}

template <typename T>
void ComputeStatistics(const torch::Tensor& x, const BatchNormTensors& tensors,
                       const BatchNormOptions& options, const torch::Tensor& rows) {
  const gpu::Tiling tiling = TilingOf(x);
  const int strips = options.batch_statistics ? tiling.strips : 0;
  const torch::Tensor sums = Floats({strips, tiling.channels, 2}, x);
  Launch(x.device(), strips * tiling.tiles,
         gpu::SumMoments<T>{tiling, {DataAs<Pack<T>>(x)}, DataAs<gpu::Sums>(sums)});
  const gpu::Statistics<T> statistics = {
      .x = options.batch_statistics ? DataAs<Pack<T>>(x) : nullptr,
      .weight = tensors.weight.const_data_ptr<float>(),
      .bias = tensors.bias.const_data_ptr<float>(),
      .running_mean = tensors.running_mean.data_ptr<float>(),
      .running_var = tensors.running_var.data_ptr<float>(),
      .momentum = static_cast<float>(options.momentum),
      .epsilon = static_cast<float>(options.epsilon),
      .mean = RowOf(rows, kMean),
      .inverse_deviation = RowOf(rows, kInverseDeviation),
      .scale = RowOf(rows, kScale),
      .bias_copy = RowOf(rows, kBias)};
  Launch(x.device(), tiling.packs,
         gpu::FinishMoments<T>{tiling, strips, DataAs<gpu::Sums>(sums), statistics});
}

struct GpuBatchNorm : torch::autograd::Function<GpuBatchNorm> {
  // Autograd sees only arguments that are tensors, so weight and bias come a second time.
  static torch::Tensor forward(AutogradContext* context, const torch::Tensor& x,
                               const std::optional<torch::Tensor>& residual,
                               const torch::Tensor& /*weight*/, const torch::Tensor& /*bias*/,
                               const BatchNormTensors& tensors, const BatchNormOptions& options) {
    const gpu::Tiling tiling = TilingOf(x);
    const torch::Tensor rows = Floats({kRows, tiling.channels}, x);
    torch::Tensor y = torch::empty_like(x);
    torch::Tensor passed;
    if (options.relu) {
      passed = torch::empty({tiling.pixels, tiling.packs}, x.options().dtype(torch::kByte));
    }
    WithStorageType(x.scalar_type(), [&]<typename T>() {
      ComputeStatistics<T>(x, tensors, options, rows);
      Launch(x.device(), tiling.Finer().blocks(),
             gpu::Normalize<T>{.tiling = tiling.Finer(),
                               .x = DataAs<Pack<T>>(x),
                               .residual = residual ? DataAs<Pack<T>>(*residual) : nullptr,
                               .mean = RowOf<Pack<float>>(rows, kMean),
                               .scale = RowOf<Pack<float>>(rows, kScale),
                               .bias = RowOf<Pack<float>>(rows, kBias),
                               .y = DataAs<Pack<T>>(y),
                               .passed = DataAs<uint8_t>(passed)});
    });
    context->save_for_backward({x, rows, passed});
    context->saved_data = {{"residual", residual.has_value()},
                           {"batch_statistics", options.batch_statistics}};
    return y;
  }

  static variable_list backward(AutogradContext* context, const variable_list& gradients) {
    const variable_list saved = context->get_saved_variables();
    const torch::Tensor& x = saved[0];
    const torch::Tensor& rows = saved[1];
    const torch::Tensor& passed = saved[2];
    const torch::Tensor dy =
        AlignedForPacks(gradients[0].contiguous(torch::MemoryFormat::ChannelsLast));
    const bool residual = context->saved_data["residual"].toBool();
    const gpu::Tiling tiling = TilingOf(x);

    const torch::Tensor sums = Floats({tiling.strips, tiling.channels, 2}, x);
    const torch::Tensor weight_gradient = Floats(tiling.channels, x);
    const torch::Tensor bias_gradient = Floats(tiling.channels, x);
    const torch::Tensor slope = Floats(tiling.channels, x);
    const torch::Tensor offset = Floats(tiling.channels, x);
    const torch::Tensor dx = torch::empty_like(x);
    // Without a ReLU, the residual's gradient is dy itself.
    const torch::Tensor gated =
        residual && passed.defined() ? torch::empty_like(x) : torch::Tensor();
    WithStorageType(x.scalar_type(), [&]<typename T>() {
      const gpu::Gradient<T> gradient = {DataAs<Pack<T>>(x), DataAs<Pack<T>>(dy),
                                         DataAs<uint8_t>(passed), RowOf<Pack<float>>(rows, kMean)};
      Launch(x.device(), tiling.blocks(),
             gpu::SumGradient<T>{tiling, gradient, DataAs<gpu::Sums>(sums)});
      const gpu::ParameterGradients parameters = {
          .batch_statistics = context->saved_data["batch_statistics"].toBool(),
          .inverse_deviation = RowOf(rows, kInverseDeviation),
          .scale = RowOf(rows, kScale),
          .weight = DataAs<float>(weight_gradient),
          .bias = DataAs<float>(bias_gradient),
          .slope = DataAs<float>(slope),
          .offset = DataAs<float>(offset)};
      Launch(x.device(), tiling.packs,
             gpu::FinishGradient{tiling, tiling.strips, DataAs<gpu::Sums>(sums), parameters});
      Launch(x.device(), tiling.Finer().blocks(),
             gpu::InputGradient<T>{.tiling = tiling.Finer(),
                                   .gradient = gradient,
                                   .scale = RowOf<Pack<float>>(rows, kScale),
                                   .slope = DataAs<Pack<float>>(slope),
                                   .offset = DataAs<Pack<float>>(offset),
                                   .dx = DataAs<Pack<T>>(dx),
                                   .g = DataAs<Pack<T>>(gated)});
    });
    const torch::Tensor& g = gated.defined() ? gated : dy;
    return {dx, residual ? g : torch::Tensor(), weight_gradient, bias_gradient, {}, {}};
  }
};

}  // namespace

bool GpuBatchNormTakes(const torch::Tensor& x) {
  return IsStorageType(x.scalar_type()) && x.size(1) % gpu::kPackSize == 0;
}

torch::Tensor BatchNormAddReluOnGpu(const torch::Tensor& x,
                                    const std::optional<torch::Tensor>& residual,
                                    const BatchNormTensors& tensors,
                                    const BatchNormOptions& options) {
  return GpuBatchNorm::apply(AlignedForPacks(x), residual ? AlignedForPacks(*residual) : residual,
                             tensors.weight, tensors.bias, tensors, options);
}

}  // namespace trainmark
