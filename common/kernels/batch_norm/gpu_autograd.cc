#include "common/kernels/batch_norm/gpu_autograd.h"

#include <algorithm>
#include <cstdint>
#include <tuple>
#include <utility>
#include <vector>

#include "common/kernels/batch_norm/gpu.h"
#include "common/kernels/batch_norm/gpu_pool.h"
#include "common/kernels/gpu_activations.h"
#include "common/kernels/launch.h"
#include "torch/autograd.h"

namespace trainmark {
namespace {

using gpu::Pack;
using torch::autograd::AutogradContext;
using torch::autograd::variable_list;

// A tensor `x` that is being normalised, and the [kRows, C] tensor `rows` of its per-channel
// values.
class Channels {
 public:
  // Indices into `rows`. Forward fills the first four rows, and backward fills the rest.
  enum Row { kMean, kInverseDeviation, kScale, kBias, kSlope, kOffset, kRows };

  Channels(torch::Tensor x, torch::Tensor rows) : x(std::move(x)), rows(std::move(rows)) {}

  // Computes the statistics, and updates the running ones.
  template <typename T>
  static Channels Measure(const torch::Tensor& x, const BatchNormTensors& tensors,
                          const BatchNormOptions& options) {
    const Channels channels(x, NewFloats(x, {kRows, x.size(1)}));
    const gpu::Tiling tiling = TilingOf(x);
    const int strips = options.batch_statistics ? tiling.strips : 0;
    const torch::Tensor sums = NewStripSums(x);
    Launch(x.device(), strips * tiling.tiles,
           gpu::SumMoments<T>{tiling, {DataAs<Pack<T>>(x)}, DataAs<gpu::Sums>(sums)}, {x});
    const gpu::Statistics<T> statistics = {
        .x = options.batch_statistics ? DataAs<Pack<T>>(x) : nullptr,
        .weight = tensors.weight.const_data_ptr<float>(),
        .bias = tensors.bias.const_data_ptr<float>(),
        .running_mean = tensors.running_mean.data_ptr<float>(),
        .running_var = tensors.running_var.data_ptr<float>(),
        .momentum = static_cast<float>(options.momentum),
        .epsilon = static_cast<float>(options.epsilon),
        .mean = channels.At(kMean),
        .inverse_deviation = channels.At(kInverseDeviation),
        .scale = channels.At(kScale),
        .bias_copy = channels.At(kBias)};
    Launch(
        x.device(), tiling.packs,
        gpu::FinishMoments<T>{tiling, strips, DataAs<gpu::Sums>(sums), statistics},
        {channels.rows, tensors.weight, tensors.bias, tensors.running_mean, tensors.running_var});
    return channels;
  }

  template <typename T>
  gpu::Norm<T> Norm() const {
    return {DataAs<Pack<T>>(x), At<Pack<float>>(kMean), At<Pack<float>>(kScale),
            At<Pack<float>>(kBias)};
  }

  // The first pass of backward. Returns the gradients of the weight and the bias. If `g` is
  // defined, it receives the gradient before the ReLU.
  template <typename T, typename Source>
  variable_list SumGradient(const Source& source, const torch::Tensor& g, bool batch_statistics,
                            const Traffic& source_traffic) const {
    const gpu::Tiling tiling = TilingOf(x);
    const torch::Tensor sums = NewStripSums(x);
    const gpu::GradientTerms<T, Source> terms = {source, DataAs<Pack<T>>(g), DataAs<Pack<T>>(x),
                                                 At<Pack<float>>(kMean)};
    Launch(x.device(), tiling.blocks(),
           gpu::SumStrips<gpu::GradientTerms<T, Source>>{tiling, terms, DataAs<gpu::Sums>(sums)},
           source_traffic.Plus(Traffic({x, g}).bytes()));
    variable_list gradients = {NewFloats(x, tiling.channels), NewFloats(x, tiling.channels)};
    const gpu::ParameterGradients parameters = {.batch_statistics = batch_statistics,
                                                .inverse_deviation = At(kInverseDeviation),
                                                .scale = At(kScale),
                                                .weight = DataAs<float>(gradients[0]),
                                                .bias = DataAs<float>(gradients[1]),
                                                .slope = At(kSlope),
                                                .offset = At(kOffset)};
    Launch(x.device(), tiling.packs,
           gpu::FinishGradient{tiling, tiling.strips, DataAs<gpu::Sums>(sums), parameters}, {rows});
    return gradients;
  }

  // Returns the arguments for the second pass of backward, which fills `dx`.
  template <typename T>
  gpu::NormGradient<T> Gradient(const torch::Tensor& dx) const {
    return {DataAs<Pack<T>>(x),      At<Pack<float>>(kMean),   At<Pack<float>>(kScale),
            At<Pack<float>>(kSlope), At<Pack<float>>(kOffset), DataAs<Pack<T>>(dx)};
  }

  torch::Tensor x;
  torch::Tensor rows;

 private:
  template <typename T = float>
  T* At(Row row) const {
    return reinterpret_cast<T*>(rows.data_ptr<float>() + row * rows.size(1));
  }
};

gpu::Margins MarginsOf(const torch::Tensor& x, const torch::Tensor& padded) {
  const int packs = x.size(1) / gpu::kPackSize;
  return {static_cast<uint32_t>(x.size(2)), static_cast<uint32_t>(x.size(3) * packs),
          static_cast<int>(padded.size(2) - x.size(2)),
          static_cast<int>((padded.size(3) - x.size(3)) * packs)};
}

// Allocates a result like `x` plus the margin, and zeroes only the margin.
torch::Tensor WithMargin(const torch::Tensor& x, Margin margin) {
  torch::Tensor y =
      torch::empty({x.size(0), x.size(1), x.size(2) + margin.rows, x.size(3) + margin.columns},
                   x.options(), torch::MemoryFormat::ChannelsLast);
  if (margin.rows > 0) y.slice(2, x.size(2)).zero_();
  if (margin.columns > 0) y.slice(3, x.size(3)).zero_();
  return y;
}

// Autograd tracks only tensor arguments, so the weights and biases are passed again in `inputs`.
// That list holds x, its weight and its bias; then the residual, if there is one; and then the
// weight and bias of the residual's norm, if it has one.
struct GpuBatchNorm : torch::autograd::Function<GpuBatchNorm> {
  static variable_list forward(AutogradContext* context, at::TensorList inputs,
                               const BatchNormTensors& tensors,
                               const BatchNormTensors* residual_norm,
                               const BatchNormOptions& options) {
    const torch::Tensor& x = inputs[0];
    const torch::Tensor residual = inputs.size() > 3 ? inputs[3] : torch::Tensor();
    const torch::Tensor y = WithMargin(x, options.margin);
    const torch::Tensor relu_mask = options.relu ? NewBitMask(x) : torch::Tensor();
    const gpu::Tiling tiling = TilingOf(x).Finer();
    const Traffic traffic = {x, residual, y, relu_mask};
    WithStorageType(x.scalar_type(), [&]<typename T>() {
      const Channels own = Channels::Measure<T>(x, tensors, options);
      const gpu::NormOutput<T> output = {DataAs<Pack<T>>(y), MarginsOf(x, y),
                                         DataAs<uint8_t>(relu_mask)};
      if (residual_norm == nullptr) {
        Launch(x.device(), tiling.blocks(),
               gpu::Normalize<T>{tiling, {own.Norm<T>()}, DataAs<Pack<T>>(residual), output},
               traffic);
        context->save_for_backward({relu_mask, x, own.rows});
        return;
      }
      const Channels other = Channels::Measure<T>(residual, *residual_norm, options);
      Launch(x.device(), tiling.blocks(),
             gpu::NormalizeBoth<T>{tiling, {own.Norm<T>(), other.Norm<T>()}, nullptr, output},
             traffic);
      context->save_for_backward({relu_mask, x, own.rows, residual, other.rows});
    });
    context->saved_data = {{"inputs", std::ssize(inputs)},
                           {"batch_statistics", options.batch_statistics}};
    context->set_materialize_grads(false);
    return {y, y.detach()};
  }

  static variable_list backward(AutogradContext* context, const variable_list& gradients) {
    const variable_list saved = context->get_saved_variables();
    const torch::Tensor& relu_mask = saved[0];
    const Channels own(saved[1], saved[2]);
    const BranchGradients incoming(gradients);
    const int64_t inputs = context->saved_data["inputs"].toInt();
    const bool batch_statistics = context->saved_data["batch_statistics"].toBool();

    variable_list results(inputs + 3);
    results[0] = torch::empty_like(own.x);
    // g is the residual's gradient. Once it is stored, the second pass reads it and nothing else.
    const bool stores = inputs > 3 || incoming.other.defined();
    const torch::Tensor g = stores ? torch::empty_like(own.x) : torch::Tensor();
    const gpu::Tiling tiling = TilingOf(own.x).Finer();
    WithStorageType(own.x.scalar_type(), [&]<typename T>() {
      gpu::DenseSource<T> source = incoming.Source<T>(relu_mask, MarginsOf(own.x, incoming.dy));
      Traffic read = {incoming.dy, incoming.other, relu_mask};
      std::ranges::move(own.SumGradient<T>(source, g, batch_statistics, read), results.begin() + 1);
      if (stores)
        std::tie(source, read) = std::pair(gpu::DenseSource<T>{DataAs<Pack<T>>(g)}, Traffic({g}));
      if (saved.size() == 3) {
        if (inputs > 3) results[3] = g;
        return Launch(own.x.device(), tiling.blocks(),
                      gpu::InputGradient<T>{tiling, source, {own.Gradient<T>(results[0])}},
                      read.Plus(2 * own.x.nbytes()));
      }
      const Channels other(saved[3], saved[4]);
      results[3] = torch::empty_like(other.x);
      std::ranges::move(other.SumGradient<T>(source, {}, batch_statistics, read),
                        results.begin() + 4);
      Launch(own.x.device(), tiling.blocks(),
             gpu::BothInputGradients<T>{
                 tiling, source, {own.Gradient<T>(results[0]), other.Gradient<T>(results[3])}},
             read.Plus(4 * own.x.nbytes()));
    });
    return results;
  }
};

gpu::PoolWindows WindowsOf(const torch::Tensor& x, int64_t top, int64_t left) {
  return {static_cast<int>(x.size(2)), static_cast<int>(x.size(3)),
          static_cast<uint32_t>(x.size(1) / gpu::kPackSize), static_cast<int>(top),
          static_cast<int>(left)};
}

struct GpuPooledNorm : torch::autograd::Function<GpuPooledNorm> {
  static variable_list forward(AutogradContext* context, const torch::Tensor& x,
                               const torch::Tensor& /*weight*/, const torch::Tensor& /*bias*/,
                               const BatchNormTensors& tensors, const BatchNormOptions& options,
                               PoolPadding padding, bool differentiable) {
    const torch::Tensor y =
        torch::empty({x.size(0), x.size(1), (x.size(2) + 1) / 2, (x.size(3) + 1) / 2}, x.options(),
                     torch::MemoryFormat::ChannelsLast);
    const torch::Tensor argmax =
        differentiable ? x.new_empty(y.numel(), torch::kByte) : torch::Tensor();
    const int64_t count = y.numel() / gpu::kPackSize;
    WithStorageType(x.scalar_type(), [&]<typename T>() {
      const Channels own = Channels::Measure<T>(x, tensors, options);
      LaunchThreads(
          x.device(), count,
          gpu::NormalizeAndPool<T>{WindowsOf(x, padding.top, padding.left), count, own.Norm<T>(),
                                   DataAs<Pack<T>>(y), DataAs<gpu::PoolArgmax>(argmax)},
          {x, y, argmax});
      context->save_for_backward({argmax, x, own.rows});
    });
    context->saved_data = {{"top", padding.top},
                           {"left", padding.left},
                           {"batch_statistics", options.batch_statistics}};
    context->set_materialize_grads(false);
    return {y, y.detach()};
  }

  static variable_list backward(AutogradContext* context, const variable_list& gradients) {
    const variable_list saved = context->get_saved_variables();
    const Channels own(saved[1], saved[2]);
    const BranchGradients incoming(gradients);
    auto& data = context->saved_data;
    variable_list results(7);
    results[0] = torch::empty_like(own.x);
    const gpu::Tiling tiling = TilingOf(own.x).Finer();
    const Traffic read = {incoming.dy, incoming.other, saved[0]};
    WithStorageType(own.x.scalar_type(), [&]<typename T>() {
      const gpu::PooledSource<T> source = {
          WindowsOf(own.x, data["top"].toInt(), data["left"].toInt()), incoming.Source<T>(),
          DataAs<gpu::PoolArgmax>(saved[0])};
      std::ranges::move(own.SumGradient<T>(source, {}, data["batch_statistics"].toBool(), read),
                        results.begin() + 1);
      Launch(own.x.device(), tiling.blocks(),
             gpu::PooledInputGradient<T>{tiling, source, {own.Gradient<T>(results[0])}},
             read.Plus(2 * own.x.nbytes()));
    });
    return results;
  }
};

}  // namespace

bool GpuBatchNormSupports(const torch::Tensor& x) {
  return IsStorageType(x.scalar_type()) && x.size(1) % gpu::kPackSize == 0 &&
         x.numel() / gpu::kPackSize <= UINT32_MAX;
}

ForkedTensor BatchNormOnGpu(const torch::Tensor& x, const BatchNormTensors& tensors,
                            const torch::Tensor& residual, const BatchNormTensors* residual_norm,
                            const BatchNormOptions& options) {
  variable_list inputs = {AlignForPacks(x), tensors.weight, tensors.bias};
  if (residual.defined()) inputs.push_back(AlignForPacks(residual));
  if (residual_norm != nullptr)
    inputs.insert(inputs.end(), {residual_norm->weight, residual_norm->bias});
  const variable_list y =
      GpuBatchNorm::apply(at::TensorList(inputs), tensors, residual_norm, options);
  return {y[0], y[1]};
}

ForkedTensor BatchNormReluPoolOnGpu(const torch::Tensor& x, const BatchNormTensors& tensors,
                                    const BatchNormOptions& options, PoolPadding padding) {
  const bool differentiable =
      torch::GradMode::is_enabled() && (x.requires_grad() || tensors.weight.requires_grad());
  const variable_list y = GpuPooledNorm::apply(AlignForPacks(x), tensors.weight, tensors.bias,
                                               tensors, options, padding, differentiable);
  return {y[0], y[1]};
}

}  // namespace trainmark
