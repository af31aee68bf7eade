#include "common/train/qualify/step_check.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <utility>

#include "absl/strings/str_format.h"
#include "common/device/cuda.h"
#include "common/device/device.h"
#include "common/train/qualify/trial_process.h"

namespace trainmark::qualify {
namespace {

// Sums the elements whose indices are equal modulo a prime. The distance between two sketches
// estimates the distance between their tensors. The sketch is linear, so the sketch of an update is
// the difference of two sketches.
torch::Tensor Sketch(const torch::Tensor& tensor) {
  constexpr int64_t kSums = 251;
  constexpr int64_t kElementsAtOnce = kSums << 16;
  const torch::Tensor sums = tensor.new_zeros(kSums, torch::kDouble);
  for (const torch::Tensor& part : tensor.detach().flatten().split(kElementsAtOnce)) {
    const int64_t padding = (kSums - part.numel() % kSums) % kSums;
    sums.add_(
        torch::constant_pad_nd(part.to(torch::kDouble), {0, padding}).view({-1, kSums}).sum(0));
  }
  return sums.cpu();
}

// Ranges from 0 for equal tensors to 2 for opposite tensors.
double RelativeDistance(const torch::Tensor& a, const torch::Tensor& b) {
  const auto length = [](const torch::Tensor& tensor) { return tensor.norm().item<double>(); };
  const double distance = length(a - b);
  if (!std::isfinite(distance)) return std::isfinite(length(b)) ? INFINITY : 0;
  return distance == 0 ? 0 : distance / std::max(length(a), length(b));
}

}  // namespace

StepCheck::StepCheck(const Runtime& runtime, State weights, TrainingStep& step,
                     std::vector<Batch> batches)
    : runtime_(runtime), step_(step), batches_(std::move(batches)), state_(std::move(weights)) {
  step.AddState(state_);
  FindRowsInUse();
  int64_t bytes = 0;
  for (const auto& [name, entry] : state_.tensors()) {
    Saved& saved = saved_[name];
    saved.values = saved.rows.defined() ? entry.value.index_select(0, saved.rows) : entry.value;
    bytes += saved.values.nbytes();
  }
  const bool small = runtime.device.is_cuda() && bytes < cuda::MemoryBytes(runtime.device) / 16;
  for (auto& [name, saved] : saved_) {
    saved.values = saved.values.detach().to(small ? runtime.device : torch::kCPU,
                                            /*non_blocking=*/false, /*copy=*/true);
  }
}

// Sharded tables may be larger than the host's memory. The batches change few of their rows, so
// only those rows are saved.
void StepCheck::FindRowsInUse() {
  const auto checksums = [](const torch::Tensor& table) {
    return table.view(torch::kInt).sum(1, /*keepdim=*/false, torch::kInt);
  };
  std::map<std::string, torch::Tensor> before;
  for (const auto& [name, entry] : state_.tensors()) {
    const bool is_table = entry.rows && entry.value.dim() == 2 && entry.value.is_contiguous() &&
                          entry.value.dtype() == torch::kFloat && !entry.value.requires_grad();
    if (is_table) before[name] = checksums(entry.value);
  }
  if (runtime_.communicator.Max({std::ssize(before)})[0] == 0) return;
  for (int64_t number = 1; const Batch& batch : batches_) {
    step_.Run(batch, number, TrialLearningRate(runtime_, number));
    ++number;
  }
  for (const auto& [name, sums] : before) {
    saved_[name].rows = checksums(state_.tensors().at(name).value).ne(sums).nonzero().flatten();
  }
}

void StepCheck::Restore(double noise) {
  const torch::NoGradGuard no_grad;
  for (const auto& [name, entry] : state_.tensors()) {
    const auto& [values, rows] = saved_.at(name);
    if (rows.defined()) {
      entry.value.index_copy_(0, rows, values.to(entry.value.device()));
    } else {
      entry.value.copy_(values);
    }
  }
  if (noise > 0) {
    for (const torch::Tensor& weight : step_.parameters()) {
      weight.addcmul_(weight.clone(), torch::randn_like(weight), noise);
    }
  }
  step_.OnStateRestored();
}

StepRecords StepCheck::Run(double noise, absl::FunctionRef<void()> before_step) {
  std::map<const void*, std::string> names;
  for (const auto& [name, entry] : state_.tensors()) names[entry.value.const_data_ptr()] = name;
  StepRecords records = {.min_seconds = INFINITY};
  for (int64_t number = 0; const Batch& batch : batches_) {
    Restore(noise);
    auto& sketches = records.sketches.emplace_back();
    for (const auto& [name, entry] : state_.tensors()) {
      sketches["the update of " + name] = -Sketch(entry.value);
    }

    before_step();
    Losses losses;
    ++number;
    const double seconds = MeasureSeconds(runtime_.device, [&] {
      losses = step_.Run(batch, number, TrialLearningRate(runtime_, number));
    });
    records.min_seconds = std::min(records.min_seconds, seconds);
    ReportOtherWork();

    for (const auto& [name, loss] : losses)
      sketches["the loss '" + name + "'"] = Sketch(loss.value);
    for (const auto& [name, entry] : state_.tensors()) {
      sketches["the update of " + name] += Sketch(entry.value);
    }
    // An optimizer may leave the gradients scaled, so they are normalized.
    const auto length = step_.gradients().norm().item<double>();
    for (const torch::Tensor& parameter : step_.parameters()) {
      sketches["the gradient of " + names[parameter.const_data_ptr()]] =
          Sketch(parameter.grad()) / length;
    }
  }
  return records;
}

double TrialLearningRate(const Runtime& runtime, int64_t step) {
  return 0.01 * runtime.config.schedule().peak_learning_rate() * (1 + step);
}

std::optional<std::string> FindMismatch(const StepRecords& actual, const StepRecords& expected,
                                        const StepRecords& noisy, MismatchAllowance allowance) {
  constexpr double kMinTolerance = 0.05;
  constexpr double kNoiseMultiple = 3;
  std::optional<std::string> evidence;
  double worst = 1;
  for (const auto& [name, unused] : expected.sketches[0]) {
    std::vector<std::vector<double>> errors_of_shapes(allowance.shapes);
    double allowed = kMinTolerance;
    for (size_t step = 0; step < expected.sketches.size(); ++step) {
      const torch::Tensor& wanted = expected.sketches[step].at(name);
      const double error = RelativeDistance(actual.sketches[step].at(name), wanted);
      if (std::isinf(error))
        return absl::StrFormat("in step %d, %s was not finite", step + 1, name);
      errors_of_shapes[step % allowance.shapes].push_back(error);
      allowed = std::max(allowed,
                         kNoiseMultiple * RelativeDistance(noisy.sketches[step].at(name), wanted));
    }
    for (std::vector<double>& errors : errors_of_shapes) {
      std::ranges::sort(errors, std::greater());
      const double error = errors.at(allowance.steps);
      if (error / allowed <= worst) continue;
      worst = error / allowed;
      evidence = absl::StrFormat(
          "in %d of %d like steps, %s differed by %.3g%% or more, and rounding explains %.2g%%",
          allowance.steps + 1, errors.size(), name, 100 * error, 100 * allowed);
    }
  }
  return evidence;
}

}  // namespace trainmark::qualify
