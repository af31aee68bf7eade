#include "workloads/video/model/motion.h"

#include <cmath>

#include "common/device/precision.h"
#include "common/nn/initialize.h"
#include "workloads/video/data/actions.h"
#include "workloads/video/data/robots.h"

namespace trainmark::video {
namespace {

constexpr int64_t kHiddenWidth = 64;
// Motion is a sum over these drivers: the distance forward, the distance to the left, the turn and,
// for a clip without poses, the time. The network says how far each one moves a cell.
constexpr int64_t kDrivers = 4;
constexpr int64_t kFeatures = 4 + 5 + 2 * kDrivers + 2 + kRobots.size();
// For each driver a shift and a zoom along both axes, and then the blur and the deviation.
constexpr int64_t kOutputs = 4 * kDrivers + 2;
// In pixels. This is small enough to leave a frame as it is.
constexpr double kLeastSigma = 0.2;
// Half of an 8-bit level, for pixels that run from -1 to 1.
constexpr double kLeastDeviation = 1.0 / 255;

// The centres of `count` equal parts of [-1, 1].
torch::Tensor Centres(int64_t count, const torch::TensorOptions& options) {
  return (2 * torch::arange(count, options) + 1) / count - 1;
}

// Returns [B, kDrivers], which is zero for a camera that stands still.
torch::Tensor DriversOf(const Conditions& conditions) {
  const torch::Tensor acts = conditions.ForEachGoal(conditions.has_actions);
  const std::vector<torch::Tensor> action = conditions.actions.unbind(1);
  return torch::stack({acts * (action[0] - kStandingStill).asinh(), acts * action[1].asinh(),
                       acts * action[2], (1 - acts) * conditions.offsets / 8},
                      1);
}

// Enlarges the last two dimensions of `fields` to `side` by bilinear interpolation. Unlike
// LibTorch's operator, a matrix product has a deterministic gradient on a GPU.
torch::Tensor Enlarge(const torch::Tensor& fields, int64_t side) {
  const int64_t cells = fields.size(-1);
  const torch::Tensor positions =
      ((Centres(side, fields.options()) + 1) * cells / 2 - 0.5).clamp(0, cells - 1);
  const torch::Tensor weights =
      (1 - (positions.unsqueeze(1) - torch::arange(cells, fields.options())).abs()).relu();
  return weights.matmul(fields.matmul(weights.t()));
}

}  // namespace

MotionNetwork::MotionNetwork(torch::nn::Module& module, const VideoConfig& config,
                             torch::Device device)
    : cells_(config.input().size() / config.model().patch()),
      layers_{Linear::Register(module, "0", {kHiddenWidth, kFeatures}, device),
              Linear::Register(module, "1", {kHiddenWidth, kHiddenWidth}, device),
              Linear::Register(module, "2", {kOutputs, kHiddenWidth}, device)},
      schedule_(kTimesteps, device) {}

void MotionNetwork::Initialize(uint64_t seed) const {
  FillNormal(layers_[0].weight, 1 / std::sqrt(kFeatures), seed, "motion.0");
  FillNormal(layers_[1].weight, 1 / std::sqrt(kHiddenWidth), seed, "motion.1");
  layers_[2].weight.detach().zero_();
}

// Returns [B, cells, cells, kFeatures]. Of the context, the network sees only how much each cell
// has changed and how sharp it is.
torch::Tensor MotionNetwork::CellFeatures(const Conditions& conditions,
                                          const torch::Tensor& drivers) const {
  const torch::Tensor last = conditions.context.select(1, -1);
  const auto energy = [&](const torch::Tensor& difference) {
    return torch::adaptive_avg_pool2d(difference.square().mean(1, /*keepdim=*/true),
                                      {cells_, cells_});
  };
  const torch::Tensor change = energy(last - conditions.context.select(1, 0));
  const torch::Tensor contrast = energy(last.diff(1, 2)) + energy(last.diff(1, 3));
  const auto overall = [](const torch::Tensor& x) {
    return x.mean({2, 3}, /*keepdim=*/true).expand_as(x);
  };
  const torch::Tensor energies = torch::cat(
      {change, torch::max_pool2d(change, 3, 1, 1), overall(change), contrast, overall(contrast)},
      1);
  const torch::Tensor seen =
      conditions.ForEachGoal((energies + 1e-4).log() / 2 + 2).permute({0, 2, 3, 1});

  const torch::Tensor x = Centres(cells_, last.options()).expand({cells_, cells_});
  const torch::Tensor place = torch::stack({x, x.t(), x.square(), x.t().square()}, -1);
  const torch::Tensor robots =
      conditions.robots.unsqueeze(1) == torch::arange(std::ssize(kRobots), last.options());
  const torch::Tensor of_goal =
      torch::cat({drivers, drivers.abs(), conditions.offsets.abs().log1p().unsqueeze(1) - 1,
                  conditions.ForEachGoal(conditions.has_actions).unsqueeze(1),
                  conditions.ForEachGoal(robots.to(torch::kFloat))},
                 1);
  const auto everywhere = [&](const torch::Tensor& features) {
    return features.expand({drivers.size(0), cells_, cells_, -1});
  };
  return torch::cat({everywhere(place), seen, everywhere(of_goal.unsqueeze(1).unsqueeze(1))}, -1);
}

void MotionNetwork::Apply(Conditions& conditions) const {
  // bf16 would round a position to a quarter of a pixel.
  const Autocast full_precision(Precision::fp32, conditions.context.device());
  const torch::Tensor drivers = DriversOf(conditions);
  const torch::Tensor outputs =
      layers_[2](
          torch::silu(layers_[1](torch::silu(layers_[0](CellFeatures(conditions, drivers))))))
          .permute({0, 3, 1, 2});
  const torch::Tensor motion =
      (outputs.slice(1, 0, -2).unflatten(1, {kDrivers, 4}) * drivers.view({-1, kDrivers, 1, 1, 1}))
          .sum(1);
  const int64_t side = conditions.context.size(-1);
  const std::vector<torch::Tensor> fields =
      Enlarge(torch::cat({motion, outputs.slice(1, -2)}, 1), side).unbind(1);
  const torch::Tensor x = Centres(side, drivers.options()).expand({side, side});
  const auto source = [&](const torch::Tensor& target, const torch::Tensor& shift,
                          const torch::Tensor& zoom) {
    return (target * (1 + zoom) + shift + 1) * side / 2 - 0.5;
  };
  conditions.moved = SampleWithBlur(conditions.LastFrames(), source(x, fields[0], fields[1]),
                                    source(x.t(), fields[2], fields[3]),
                                    kLeastSigma + fields[4].clamp_max(4).exp() * side / 32);
  conditions.deviation = kLeastDeviation + (fields[5] - 2).sigmoid().unsqueeze(1);
}

// This is the preconditioning of Karras et al. (2022), with a deviation for each pixel. The
// network's part is also multiplied by `expected`, so that it vanishes at pure noise and where
// `moved` is sure to be right. Otherwise its errors, which repeat from patch to patch, would add up
// in a rollout.
torch::Tensor MotionNetwork::PredictDetail(
    absl::FunctionRef<torch::Tensor(const torch::Tensor&)> network, const torch::Tensor& noisy,
    const torch::Tensor& timesteps, const Conditions& conditions) const {
  const NoiseLevels levels = schedule_.At(timesteps.to(torch::kLong));
  const torch::Tensor deviation = conditions.deviation.detach();
  const torch::Tensor expected = levels.signal * deviation;
  const torch::Tensor scale = (expected.square() + levels.noise.square()).rsqrt();
  const torch::Tensor input = scale * (noisy - levels.signal * conditions.BaseFrames());
  return expected * scale * deviation * (input + levels.noise * network(input));
}

// The Gaussian is separable, so this is one matrix product for the columns and one sum for the
// rows.
torch::Tensor SampleWithBlur(const torch::Tensor& frames, const torch::Tensor& x,
                             const torch::Tensor& y, const torch::Tensor& sigma) {
  const int64_t side = frames.size(-1);
  const auto weights = [&](const torch::Tensor& centre) {
    const torch::Tensor distance =
        centre.clamp(0, side - 1).flatten(1).unsqueeze(2) - torch::arange(side, frames.options());
    // The lower bound keeps the weights from becoming subnormal, which a CPU is slow to multiply.
    return (distance.square() * (-0.5 / sigma.square()).flatten(1).unsqueeze(2))
        .clamp_min(-30)
        .softmax(2);
  };
  const torch::Tensor rows =
      weights(x).bmm(frames.flatten(1, 2).transpose(1, 2)).unflatten(2, {-1, side});
  return (rows * weights(y).unsqueeze(2)).sum(3).transpose(1, 2).reshape_as(frames);
}

torch::Tensor MotionLoss(const Conditions& conditions, const torch::Tensor& goals) {
  return ((conditions.moved - goals).square().mean({1, 2, 3}) + 1e-5).log().mean();
}

torch::Tensor DeviationLoss(const Conditions& conditions, const torch::Tensor& goals) {
  const torch::Tensor error = (conditions.BaseFrames() - goals) / conditions.deviation;
  return (0.5 * error.square() + conditions.deviation.log()).mean();
}

}  // namespace trainmark::video
