#include "common/train/loop/training_step.h"

#include <algorithm>
#include <map>
#include <optional>
#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "common/base/arena.h"
#include "common/base/machine.h"
#include "common/base/status.h"
#include "common/base/status_macros.h"
#include "common/base/subnormals.h"
#include "common/device/graph.h"
#include "common/device/precision.h"
#include "common/device/trace.h"
#include "common/parallel/gradient_norm.h"
#include "common/train/loop/batches.h"
#include "common/train/loss.h"

namespace trainmark {
namespace {

std::vector<torch::Tensor> Replicated(const std::vector<std::unique_ptr<Optimizer>>& optimizers) {
  std::vector<torch::Tensor> all;
  for (const auto& optimizer : optimizers) {
    const std::vector<torch::Tensor> parameters = optimizer->ReplicatedParameters();
    all.insert(all.end(), parameters.begin(), parameters.end());
  }
  return all;
}

}  // namespace

TrainingStep::TrainingStep(const Runtime& runtime, Workload& workload)
    : runtime_(runtime),
      workload_(workload),
      state_(runtime.device),
      optimizers_(workload.CreateOptimizers()),
      reducer_(Replicated(optimizers_), runtime.communicator,
               runtime.config.distributed().bucket_megabytes() * (1 << 20)) {
  state_.seed.fill_(static_cast<int64_t>(runtime.config.run().seed()));
  if (runtime.precision == Precision::fp16) scaler_.emplace(state_.loss_scale);
  ShardedWeights* weights = workload.sharded_weights();
  if (weights != nullptr && weights->is_sharded()) sharded_ = weights;
}

absl::Status TrainingStep::Validate() const {
  for (const auto& optimizer : optimizers_) TM_RETURN_IF_ERROR(optimizer->Validate());
  return absl::OkStatus();
}

Losses TrainingStep::Run(const Batch& batch, int64_t step, double learning_rate,
                         double warmup_left) {
  const TraceRange range("step");
  Prepare(step, learning_rate, warmup_left);
  CapturedStep* captured = AgreeOnCapture(batch);
  if (captured == nullptr) return RunEagerly(batch);
  const Activity::Span span = ComputeSpan();
  return captured->Replay(batch);
}

// Returns the capture to replay, or null to run eagerly. NCCL requires that all ranks launch a
// collective from the same capture, or that all launch it eagerly. So if one rank's batch has
// another shape, every rank takes the step eagerly. The ranks agree on the host, without waiting
// for a device.
CapturedStep* TrainingStep::AgreeOnCapture(const Batch& batch) {
  if (captured_.empty()) return nullptr;
  const auto own =
      std::ranges::find_if(captured_, [&](const CapturedStep& one) { return one.Fits(batch); });
  if (!shapes_are_fixed_) {
    const int64_t number = std::distance(captured_.begin(), own);
    const std::vector<int64_t> extremes = runtime_.communicator.Max({number, -number});
    if (extremes[0] != -extremes[1]) return nullptr;
  }
  return own != captured_.end() ? &*own : nullptr;
}

int64_t TrainingStep::replays() const {
  int64_t count = 0;
  for (const CapturedStep& captured : captured_) count += captured.replays();
  return count;
}

void TrainingStep::Prepare(int64_t step, double learning_rate, double warmup_left) {
  const Activity::Span span = ComputeSpan();
  state_.step.fill_(step);
  state_.learning_rate.fill_(learning_rate);
  if (std::exchange(warmup_left_, warmup_left) != warmup_left)
    state_.warmup_left.fill_(warmup_left);
  state_.apply.fill_(true);
}

Losses TrainingStep::RunEagerly(const Batch& batch) {
  Losses losses = ComputeGradients(batch);
  Update();
  if (scaler_) scaler_->Update(state_.apply);
  return losses;
}

Losses TrainingStep::ComputeLosses(const Batch& batch) {
  const TraceRange range("forward");
  const Autocast autocast(runtime_.precision, runtime_.device);
  return workload_.ComputeLosses(batch, state_);
}

Losses TrainingStep::ComputeGradients(const Batch& batch) {
  const int64_t micro_batches = runtime_.config.accumulation_steps();
  const int64_t micro_batch_size = batch.size() / micro_batches;
  // With this weight, summing over micro-batches and ranks gives the mean over the global batch.
  const torch::Tensor weight =
      state_.loss_scale / (micro_batches * runtime_.communicator.shard().world_size);
  reducer_.Zero();
  Losses means;
  std::map<std::string, torch::Tensor> factors;
  for (int64_t part = 0; part < micro_batches; ++part) {
    const Activity::Span span = ComputeSpan();
    const Pass pass = {.is_first = part == 0, .is_last = part + 1 == micro_batches};
    if (sharded_ != nullptr) sharded_->BeginPass(pass);
    torch::Tensor total = torch::zeros_like(weight);
    for (const auto& [name, loss] :
         ComputeLosses(batch.Slice(part * micro_batch_size, micro_batch_size))) {
      if (!loss.counts.empty() && !factors.contains(loss.counts))
        factors[loss.counts] = SumToMeanFactor(batch[loss.counts]);
      const torch::Tensor mean =
          loss.counts.empty() ? loss.value : loss.value * factors[loss.counts];
      if (!loss.logged_only) total = total + mean * weight;
      Loss& reported = means.try_emplace(name, torch::zeros_like(weight)).first->second;
      reported.value += mean.detach() / micro_batches;
      reported.logged_only = loss.logged_only;
    }
    Backward(total, pass.is_last);
  }
  return means;
}

void TrainingStep::Backward(const torch::Tensor& loss, bool is_last_pass) {
  const TraceRange range("backward");
  std::optional<SubnormalsAsZero> on_cpu;
  if (loss.is_cpu()) on_cpu.emplace();
  if (sharded_ == nullptr && is_last_pass) return reducer_.BackwardAndSum(loss);
  loss.backward();
  if (sharded_ == nullptr) return;
  sharded_->FinishPass();
  // The replicated parameters of a sharded model are few. Summing them afterwards keeps the order
  // of all collectives the same on every rank.
  if (is_last_pass) reducer_.Sum();
}

// Returns the factor that scales one micro-batch's sum, such that averaging over micro-batches and
// ranks gives the mean over all items. `counts` covers all of this rank's micro-batches.
torch::Tensor TrainingStep::SumToMeanFactor(const torch::Tensor& counts) const {
  const torch::Tensor items = counts.sum(torch::kLong);
  runtime_.communicator.Sum(items);
  const int64_t passes =
      runtime_.config.accumulation_steps() * runtime_.communicator.shard().world_size;
  return passes / items.clamp_min(1).to(torch::kFloat);
}

void TrainingStep::Update() {
  const TraceRange range("update");
  const Activity::Span span = ComputeSpan();
  state_.gradient_scale.copy_(state_.loss_scale.reciprocal());
  const bool clip = runtime_.config.has_max_gradient_norm();
  if (clip || scaler_) {
    const torch::Tensor squares = SquaredNorm({reducer_.flat()});
    for (const auto& optimizer : optimizers_) {
      const torch::Tensor sharded = optimizer->ShardedSquaredNorm();
      if (!sharded.defined()) continue;
      runtime_.communicator.Sum(sharded);
      squares.add_(sharded);
    }
    const torch::Tensor norm = squares.sqrt() * state_.gradient_scale;
    if (scaler_) state_.apply.logical_and_(norm.isfinite());
    if (clip) state_.gradient_scale *= (runtime_.config.max_gradient_norm() / norm).clamp_max(1);
  }
  for (const auto& optimizer : optimizers_) optimizer->Update(state_);
}

// Tells the watchdog that this rank is computing. When a GPU is stuck, the host blocks in whichever
// call finds the launch queue full, so every part of a step needs such a span.
Activity::Span TrainingStep::ComputeSpan() const {
  return {runtime_.communicator.activity(), "computing a step", Activity::kBrief};
}

absl::Status TrainingStep::WarmUp() {
  TM_RETURN_IF_ERROR(Validate());
  OnStateRestored();
  const TraceRange range("warm-up");
  // These tensors change in a step even when the update is disabled, so they are restored
  // afterwards.
  std::vector<torch::Tensor> changing = workload_.model().buffers();
  State scale;
  if (scaler_) scaler_->AddState(scale);
  for (const auto& [name, entry] : scale.tensors()) changing.push_back(entry.value);
  std::vector<torch::Tensor> before;
  before.reserve(changing.size());
  for (const torch::Tensor& tensor : changing) before.push_back(tensor.clone());

  state_.apply.fill_(false);
  if (runtime_.device.is_cpu()) TM_RETURN_IF_ERROR(CheckMemory());
  captured_.clear();
  for (const Batch& batch : GenerateEachShape(
           workload_, runtime_.device,
           runtime_.config.global_batch_size() / runtime_.communicator.shard().world_size)) {
    if (kGraph.IsOn(runtime_.device) && shapes_recur_) {
      captured_.emplace_back(
          batch, [&](const Batch& input) { return RunEagerly(input); },
          captured_.empty() ? nullptr : &captured_.front());
    } else {
      RunEagerly(batch);
    }
  }

  for (size_t i = 0; i < changing.size(); ++i) changing[i].copy_(before[i]);
  return absl::OkStatus();
}

// A GPU reports that it is out of memory, whereas Linux kills the process. So on a CPU we measure
// the activations that the forward pass keeps for two small batches, and extrapolate.
absl::Status TrainingStep::CheckMemory() {
  const RunConfig& config = runtime_.config;
  const int64_t share = runtime_.samples_per_pass();
  constexpr int64_t kSmallBatch = 4;
  // A model with ShardedWeights has had its memory planned already.
  if (share <= 2 * kSmallBatch || workload_.sharded_weights() != nullptr) return absl::OkStatus();
  double held[2] = {};
  for (const int i : {0, 1}) {
    const Batch batch = GenerateBatch(workload_, runtime_.device, (i + 1) * kSmallBatch);
    const Losses keeps_activations = ComputeLosses(batch);
    held[i] = ProcessArena().bytes_in_use();
  }
  const double per_sample = (held[1] - held[0]) / kSmallBatch;
  const double needed = runtime_.communicator.rendezvous().local.world_size *
                        (held[0] + (share - kSmallBatch) * per_sample);
  if (needed > MemoryLimitBytes()) {
    return BadInput(
        "global_batch_size %d needs about %.0f GiB, and this machine has %.0f; lower it, or raise "
        "accumulation_steps",
        config.global_batch_size(), needed / kGiB, MemoryLimitBytes() / kGiB);
  }
  if (needed > kGiB) {
    runtime_.journal.Say(absl::StrFormat("tensors need about %.1f GiB of memory", needed / kGiB));
  }
  return absl::OkStatus();
}

void TrainingStep::OnStateRestored() {
  for (const auto& optimizer : optimizers_) optimizer->OnStateRestored();
}

void TrainingStep::AddState(State& state) const {
  for (size_t i = 0; i < optimizers_.size(); ++i) {
    State part;
    optimizers_[i]->AddState(part);
    state.Add(absl::StrCat("optimizer/", i, "/"), part);
  }
  if (!scaler_) return;
  State part;
  scaler_->AddState(part);
  state.Add("loss_scaler/", part);
}

}  // namespace trainmark
