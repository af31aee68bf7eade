#include "common/train/qualify/call_check.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <utility>

#include "ATen/autocast_mode.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "common/device/device.h"
#include "common/train/qualify/trial_process.h"
#include "torch/autograd.h"

namespace trainmark::qualify {
namespace {

// The relative error that is always allowed in a result and in a gradient. Gradients get more,
// since rounding can flip a ReLU, which barely moves the result but changes one element of the
// gradient by its full size.
constexpr double kResultTolerance = 2e-3;
constexpr double kGradientTolerance = 3e-2;

struct Outcome {
  Tensors results;
  Tensors gradients;  // One for each operand that requires a gradient.
  Tensors operands;   // The operands after the call, which may have modified them.
  double seconds = 0;
};

bool Has16Bits(const torch::Tensor& tensor) {
  return tensor.defined() && tensor.is_floating_point() && tensor.element_size() == 2;
}

// Returns a random upstream gradient for `result`. Its values are the same in every dtype and
// layout.
torch::Tensor RandomUpstreamGradient(const torch::Tensor& result) {
  const torch::Tensor noise = torch::randn(result.sizes(), result.options().dtype(torch::kFloat));
  return torch::empty_like(result).copy_(noise.add_(0.25).mul_(16).round_().div_(16));
}

// With `in_fp32`, the operands are widened and autocast is off.
Outcome RunCall(const OperatorCall& call, torch::Device device, bool in_fp32) {
  Outcome outcome;
  Tensors leaves;
  for (const torch::Tensor& operand : call.operands) {
    torch::Tensor leaf = operand.defined() ? operand.detach() : operand;
    if (in_fp32 && Has16Bits(leaf)) leaf = leaf.to(torch::kFloat);
    if (operand.requires_grad() && torch::GradMode::is_enabled()) {
      leaves.push_back(leaf.requires_grad_());
    }
    // Autograd allows in-place changes to a clone, but not to a leaf.
    outcome.operands.push_back(leaf.defined() ? leaf.clone() : leaf);
  }
  {
    const c10::impl::ExcludeDispatchKeyGuard no_autocast(in_fp32 ? c10::autocast_dispatch_keyset
                                                                 : c10::DispatchKeySet());
    outcome.seconds = MeasureSeconds(device, [&] { outcome.results = call.run(outcome.operands); });
  }

  Tensors roots, root_gradients;
  torch::manual_seed(0);
  for (torch::Tensor& result : outcome.results) {
    if (!result.requires_grad()) continue;
    root_gradients.push_back(RandomUpstreamGradient(result));
    roots.push_back(std::exchange(result, result.detach()));
  }
  if (roots.empty() || leaves.empty()) return outcome;
  // Autocast is off for backward, as it is in a real step.
  const c10::impl::ExcludeDispatchKeyGuard no_autocast(c10::autocast_dispatch_keyset);
  outcome.seconds += MeasureSeconds(device, [&] {
    outcome.gradients = torch::autograd::grad(roots, leaves, root_gradients, /*retain_graph=*/false,
                                              /*create_graph=*/false, /*allow_unused=*/true);
  });
  return outcome;
}

double L2Norm(const torch::Tensor& tensor) {
  return tensor.to(torch::kFloat).norm().item<double>();
}

// An undefined tensor counts as zeros.
double Distance(const torch::Tensor& a, const torch::Tensor& b) {
  if (!b.defined()) return L2Norm(a);
  return L2Norm(a.defined() ? a.to(torch::kFloat) - b : b);
}

// Three versions of one tensor. `exact` is what the reference computes in fp32.
struct Versions {
  const torch::Tensor& fast;
  const torch::Tensor& reference;
  const torch::Tensor& exact;
  // For an operand, its value before the call. The tolerance is then relative to its change.
  torch::Tensor before = {};
};

// Describes how the fast version is wrong, or returns nullopt if it is right. `tolerance` is the
// relative error allowed in a floating-point tensor. `mismatch_share` is the fraction of an integer
// or boolean tensor's nonzero count that may differ.
std::optional<std::string> Compare(const Versions& versions, double tolerance,
                                   double mismatch_share) {
  const auto& [fast, reference, exact, before] = versions;
  if (!exact.defined() || exact.numel() == 0) return std::nullopt;
  if (fast.defined() && fast.sizes() != exact.sizes())
    return "has another shape than the reference's";
  const std::string shape = c10::str(exact.sizes());
  if (!exact.is_floating_point()) {
    const auto differing = fast.ne(exact).sum().item<int64_t>();
    const double allowed = mismatch_share * std::max(exact.count_nonzero().item<double>(), 100.0);
    if (differing <= allowed) return std::nullopt;
    return absl::StrFormat("%s differs from the reference's in %d places, and %.0f may", shape,
                           differing, std::floor(allowed));
  }

  const double size = Distance(exact, before);
  const double rounding = Has16Bits(fast) ? 0x1p-7 : 0x1p-22;
  const double allowed =
      std::max(tolerance * size, 3 * Distance(reference, exact)) + rounding * L2Norm(exact);
  const double error = Distance(fast, exact);
  // If the reference itself overflows, the comparison proves nothing.
  if (error <= allowed || !std::isfinite(allowed)) return std::nullopt;
  if (!std::isfinite(error)) return absl::StrCat(shape, " is not finite, and the reference's is");
  return absl::StrFormat("%s differs from the reference's by %.3g%%, and rounding explains %.2g%%",
                         shape, 100 * error / size, 100 * allowed / size);
}

std::optional<std::string> Compare(const OperatorCall& call, const Outcome& fast,
                                   const Outcome& reference, const Outcome& exact) {
  const torch::NoGradGuard no_grad;
  const auto compare = [&](Tensors Outcome::* part, const char* what, double least) {
    std::optional<std::string> evidence;
    for (size_t i = 0; i < (exact.*part).size() && !evidence; ++i) {
      const torch::Tensor none;
      evidence = Compare({i < (fast.*part).size() ? (fast.*part)[i] : none, (reference.*part)[i],
                          (exact.*part)[i], part == &Outcome::operands ? call.operands[i] : none},
                         least + call.tolerance, call.tolerance);
    }
    return evidence ? std::optional(absl::StrCat(what, " of shape ", *evidence)) : std::nullopt;
  };
  if (auto evidence = compare(&Outcome::results, "a result", kResultTolerance)) return evidence;
  if (auto evidence = compare(&Outcome::gradients, "a gradient", kGradientTolerance))
    return evidence;
  return compare(&Outcome::operands, "the update of a tensor", kResultTolerance);
}

}  // namespace

void EnableOnlyPaths(const PathNames& paths) {
  FastPathsConfig config;
  config.set_emulate_gpu(ActsAsGpu(torch::kCPU));
  config.mutable_on()->Assign(paths.begin(), paths.end());
  ChooseKernels(KernelChoice::kReference, config);
}

CallCheck::CallCheck(const PathNames& paths, torch::Device device) : device_(device) {
  for (const std::string& path : paths) records_[path] = {};
  EnableOnlyPaths({});
  SetQualifyHook(std::bind_front(&CallCheck::Examine, this));
}

CallCheck::~CallCheck() { SetQualifyHook(nullptr); }

void CallCheck::Examine(const FastPath& path, const OperatorCall& call) {
  const auto found = records_.find(path.name());
  if (found == records_.end()) return;
  const Outcome reference = RunCall(call, device_, /*in_fp32=*/false);
  const bool rounds =
      !call.operands.empty() && (at::autocast::is_autocast_enabled(device_.type()) ||
                                 std::ranges::any_of(call.operands, Has16Bits));
  const Outcome exact = rounds ? RunCall(call, device_, /*in_fp32=*/true) : reference;

  ReportPathWork(path.name(), reference.seconds);
  EnableOnlyPaths({path.name()});
  const Outcome fast = RunCall(call, device_, /*in_fp32=*/false);
  EnableOnlyPaths({});
  ReportOtherWork();

  if (const std::optional<std::string> evidence = Compare(call, fast, reference, exact)) {
    ReportRejection({path.name(), "wrong", *evidence});
    records_.erase(found);
    return;
  }
  Record& record = found->second;
  record.round.fast += fast.seconds;
  record.round.reference += reference.seconds;
}

void CallCheck::EndRound() {
  const auto ratio = [](Timing timing) { return timing.fast / timing.reference; };
  for (auto& [name, record] : records_) {
    const Timing round = std::exchange(record.round, {});
    if (round.reference == 0) continue;
    if (!record.best_round || ratio(round) < ratio(*record.best_round)) record.best_round = round;
  }
}

PathNames CallCheck::Finish(bool judge_speed) {
  PathNames passed;
  for (const auto& [name, record] : records_) {
    if (!record.best_round) continue;
    const auto [fast, reference] = *record.best_round;
    if (judge_speed && IsClearlySlower(fast, reference)) {
      ReportRejection(Slower(name, fast, reference));
    } else {
      passed.push_back(name);
    }
  }
  return passed;
}

}  // namespace trainmark::qualify
