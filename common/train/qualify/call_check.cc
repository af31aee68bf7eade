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

// The relative errors that any result and any gradient may have. Rounding can flip a ReLU, which
// moves a result by next to nothing and one element of the gradient by all of its size.
constexpr double kResultTolerance = 2e-3;
constexpr double kGradientTolerance = 3e-2;

struct Outcome {
  Tensors results;
  Tensors gradients;  // For each operand that needs one.
  Tensors operands;   // As the call left them.
  double seconds = 0;
};

bool Has16Bits(const torch::Tensor& tensor) {
  return tensor.defined() && tensor.is_floating_point() && tensor.element_size() == 2;
}

// Stands in for the gradient of a result. Its values are the same in every type and layout.
torch::Tensor MadeUpGradient(const torch::Tensor& result) {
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
    // Autograd lets the call overwrite a clone, and not a leaf.
    outcome.operands.push_back(leaf.defined() ? leaf.clone() : leaf);
  }
  {
    const c10::impl::ExcludeDispatchKeyGuard no_autocast(in_fp32 ? c10::autocast_dispatch_keyset
                                                                 : c10::DispatchKeySet());
    outcome.seconds = SecondsFor(device, [&] { outcome.results = call.run(outcome.operands); });
  }

  Tensors roots, of_roots;
  torch::manual_seed(0);
  for (torch::Tensor& result : outcome.results) {
    if (!result.requires_grad()) continue;
    of_roots.push_back(MadeUpGradient(result));
    roots.push_back(std::exchange(result, result.detach()));
  }
  if (roots.empty() || leaves.empty()) return outcome;
  // As in a step, where backward comes after autocast has ended.
  const c10::impl::ExcludeDispatchKeyGuard no_autocast(c10::autocast_dispatch_keyset);
  outcome.seconds += SecondsFor(device, [&] {
    outcome.gradients = torch::autograd::grad(roots, leaves, of_roots, /*retain_graph=*/false,
                                              /*create_graph=*/false, /*allow_unused=*/true);
  });
  return outcome;
}

double Length(const torch::Tensor& tensor) {
  return tensor.to(torch::kFloat).norm().item<double>();
}

// An undefined tensor counts as zeros.
double Distance(const torch::Tensor& a, const torch::Tensor& b) {
  if (!b.defined()) return Length(a);
  return Length(a.defined() ? a.to(torch::kFloat) - b : b);
}

// Three versions of one tensor. `exact` is the reference's in fp32.
struct Versions {
  const torch::Tensor& fast;
  const torch::Tensor& reference;
  const torch::Tensor& exact;
  torch::Tensor before = {};  // For an operand, whose change is what counts.
};

// How the fast version is wrong, if it is.
std::optional<std::string> Compare(const Versions& versions, double tolerance, double of_choices) {
  const auto& [fast, reference, exact, before] = versions;
  if (!exact.defined() || exact.numel() == 0) return std::nullopt;
  if (fast.defined() && fast.sizes() != exact.sizes())
    return "has another shape than the reference's";
  const std::string shape = c10::str(exact.sizes());
  if (!exact.is_floating_point()) {
    const auto differing = fast.ne(exact).sum().item<int64_t>();
    const double allowed = of_choices * std::max(exact.count_nonzero().item<double>(), 100.0);
    if (differing <= allowed) return std::nullopt;
    return absl::StrFormat("%s differs from the reference's in %d places, and %.0f may", shape,
                           differing, std::floor(allowed));
  }

  const double size = Distance(exact, before);
  const double rounding = Has16Bits(fast) ? 0x1p-7 : 0x1p-22;
  const double allowed =
      std::max(tolerance * size, 3 * Distance(reference, exact)) + rounding * Length(exact);
  const double error = Distance(fast, exact);
  // A reference that overflows shows nothing.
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

void UseOnly(const Names& paths) {
  FastPathsConfig config;
  config.set_emulate_gpu(ActsAsGpu(torch::kCPU));
  config.mutable_on()->Assign(paths.begin(), paths.end());
  ChooseKernels(KernelChoice::kReference, config);
}

CallCheck::CallCheck(const Names& paths, torch::Device device) : device_(device) {
  for (const std::string& path : paths) records_[path] = {};
  UseOnly({});
  SetCallExaminer(std::bind_front(&CallCheck::Examine, this));
}

CallCheck::~CallCheck() { SetCallExaminer(nullptr); }

void CallCheck::Examine(const FastPath& path, const OperatorCall& call) {
  const auto found = records_.find(path.name());
  if (found == records_.end()) return;
  const Outcome reference = RunCall(call, device_, /*in_fp32=*/false);
  const bool rounds =
      !call.operands.empty() && (at::autocast::is_autocast_enabled(device_.type()) ||
                                 std::ranges::any_of(call.operands, Has16Bits));
  const Outcome exact = rounds ? RunCall(call, device_, /*in_fp32=*/true) : reference;

  ReportPathWork(path.name(), reference.seconds);
  UseOnly({path.name()});
  const Outcome fast = RunCall(call, device_, /*in_fp32=*/false);
  UseOnly({});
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

Names CallCheck::Finish(bool judge_speed) {
  Names passed;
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
