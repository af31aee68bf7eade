#include "common/kernels/momentum/cpu_launch.h"

#include <algorithm>
#include <cmath>
#include <vector>

#include "common/base/parallel.h"
#include "common/kernels/momentum/cpu.h"

namespace trainmark {
namespace {

// A piece of one slot, small enough to balance the threads.
struct Run {
  size_t slot;
  int64_t size;
  const float* gradient;
  float* velocity;
  float* weight;
};

std::vector<Run> CutIntoRuns(std::span<const MomentumSlot> slots) {
  constexpr int64_t kRunSize = 16384;
  std::vector<Run> runs;
  for (size_t i = 0; i < slots.size(); ++i) {
    const MomentumSlot& slot = slots[i];
    for (int64_t first = 0; first < slot.weight.numel(); first += kRunSize) {
      runs.push_back({i, std::min(kRunSize, slot.weight.numel() - first),
                      slot.gradient.const_data_ptr<float>() + first,
                      slot.velocity.data_ptr<float>() + first,
                      slot.weight.data_ptr<float>() + first});
    }
  }
  return runs;
}

std::vector<double> TrustRatios(std::span<const MomentumSlot> slots, const std::vector<Run>& runs,
                                const MomentumStep& step) {
  struct Squares {
    double weight = 0;
    double gradient = 0;
  };
  std::vector<Squares> run_sums(runs.size());
  ParallelFor(runs.size(), [&](int64_t i) {
    const Run& run = runs[i];
    if (!slots[run.slot].adaptive) return;
    run_sums[i] = {cpu::SumOfSquares(run.size, run.weight),
                   cpu::SumOfSquares(run.size, run.gradient)};
  });
  std::vector<Squares> slot_sums(slots.size());
  for (size_t i = 0; i < runs.size(); ++i) {
    slot_sums[runs[i].slot].weight += run_sums[i].weight;
    slot_sums[runs[i].slot].gradient += run_sums[i].gradient;
  }
  const auto gradient_scale = step.gradient_scale.item<double>();
  std::vector<double> ratios(slots.size(), 1);
  for (size_t i = 0; i < slots.size(); ++i) {
    const double weight = std::sqrt(slot_sums[i].weight);
    const double gradient = std::sqrt(slot_sums[i].gradient) * gradient_scale;
    if (weight > 0 && gradient > 0) {
      ratios[i] = step.trust * weight / (gradient + slots[i].weight_decay * weight + step.epsilon);
    }
  }
  return ratios;
}

}  // namespace

void ApplyMomentumOnCpu(std::span<const MomentumSlot> slots, const MomentumStep& step) {
  if (!step.apply.item<bool>()) return;
  const std::vector<Run> runs = CutIntoRuns(slots);
  const std::vector<double> ratios =
      step.lars ? TrustRatios(slots, runs, step) : std::vector<double>();
  const auto rate = step.rate.item<float>();
  const auto gradient_scale = step.gradient_scale.item<float>();
  ParallelFor(runs.size(), [&](int64_t i) {
    const Run& run = runs[i];
    const cpu::MomentumFactors factors = {
        .gradient_scale = gradient_scale,
        .weight_decay = static_cast<float>(slots[run.slot].weight_decay),
        .momentum = static_cast<float>(step.momentum),
        .gain = step.lars ? static_cast<float>(rate * ratios[run.slot]) : 1,
        .rate = step.lars ? 1 : rate};
    cpu::StepWithMomentum(factors, run.size, run.gradient, run.velocity, run.weight);
  });
}

}  // namespace trainmark
