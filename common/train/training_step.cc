#include "common/train/training_step.h"

#include <algorithm>
#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "common/base/arena.h"
#include "common/base/machine.h"
#include "common/base/status.h"
#include "common/base/status_macros.h"
#include "common/device/graph.h"
#include "common/device/trace.h"
#include "common/optim/precision.h"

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

TrainingStep::TrainingStep(Job& job)
    : job_(job),
      state_(job.device()),
      optimizers_(job.workload().CreateOptimizers()),
      reducer_(Replicated(optimizers_), job.communicator(),
               job.config().distributed().bucket_megabytes() * (1 << 20)),
      only_logged_(job.workload().OnlyLogged()) {
  state_.seed.fill_(static_cast<int64_t>(job.config().run().seed()));
  if (job.precision() == Precision::fp16) scaler_.emplace(state_.loss_scale);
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
  const Activity::Span span = Computing();
  return captured->Replay(batch);
}

// NCCL wants all ranks to launch a collective from the same capture, or all from none. So one batch
// of another shape makes every rank take the step eagerly. Only the hosts take part in agreeing.
CapturedStep* TrainingStep::AgreeOnCapture(const Batch& batch) {
  if (captured_.empty()) return nullptr;
  const auto own =
      std::ranges::find_if(captured_, [&](const CapturedStep& one) { return one.Fits(batch); });
  if (!job_.workload().RanksHaveLikeBatches()) {
    const int64_t number = std::distance(captured_.begin(), own);
    const std::vector<int64_t> extremes = job_.communicator().Max({number, -number});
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
  const Activity::Span span = Computing();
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
  const Autocast autocast(job_.precision(), job_.device());
  return job_.workload().ComputeLosses(batch, state_);
}

Losses TrainingStep::ComputeGradients(const Batch& batch) {
  const int64_t parts = job_.config().accumulation_steps();
  const int64_t part_size = batch.size() / parts;
  // With this weight, summing over parts and ranks gives the mean over the global batch.
  const torch::Tensor weight = state_.loss_scale / (parts * job_.communicator().shard().world_size);
  reducer_.Zero();
  Losses means;
  for (int64_t part = 0; part < parts; ++part) {
    const Activity::Span span = Computing();
    torch::Tensor total = torch::zeros_like(weight);
    for (const auto& [name, loss] : ComputeLosses(batch.Slice(part * part_size, part_size))) {
      if (!only_logged_.contains(name)) total = total + loss * weight;
      means.try_emplace(name, torch::zeros_like(weight)).first->second += loss.detach() / parts;
    }
    const TraceRange range("backward");
    if (part + 1 < parts) {
      total.backward();
    } else {
      reducer_.BackwardAndSum(total);
    }
  }
  return means;
}

void TrainingStep::Update() {
  const TraceRange range("update");
  const Activity::Span span = Computing();
  state_.gradient_scale.copy_(state_.loss_scale.reciprocal());
  const bool clip = job_.config().has_max_gradient_norm();
  if (clip || scaler_) {
    const torch::Tensor squares = reducer_.flat().norm().square();
    for (const auto& optimizer : optimizers_) {
      const torch::Tensor sharded = optimizer->ShardedSquaredNorm();
      if (!sharded.defined()) continue;
      job_.communicator().Sum(sharded);
      squares.add_(sharded);
    }
    const torch::Tensor norm = squares.sqrt() * state_.gradient_scale;
    if (scaler_) state_.apply.logical_and_(norm.isfinite());
    if (clip) state_.gradient_scale *= (job_.config().max_gradient_norm() / norm).clamp_max(1);
  }
  for (const auto& optimizer : optimizers_) optimizer->Update(state_);
}

// A host that waits for a stuck GPU does so in whichever call finds the queue full.
Activity::Span TrainingStep::Computing() const {
  return {job_.communicator().activity(), "computing a step", Activity::kBrief};
}

absl::Status TrainingStep::WarmUp() {
  TM_RETURN_IF_ERROR(Validate());
  OnStateRestored();
  const TraceRange range("warm-up");
  // What a step changes even with the update off.
  std::vector<torch::Tensor> changing = job_.workload().model().buffers();
  State scale;
  if (scaler_) scaler_->AddState(scale);
  for (const auto& [name, entry] : scale.tensors()) changing.push_back(entry.value);
  std::vector<torch::Tensor> before;
  before.reserve(changing.size());
  for (const torch::Tensor& tensor : changing) before.push_back(tensor.clone());

  state_.apply.fill_(false);
  if (job_.device().is_cpu()) TM_RETURN_IF_ERROR(CheckMemory());
  captured_.clear();
  for (const Batch& batch : job_.GenerateEachShape(job_.config().global_batch_size() /
                                                   job_.communicator().shard().world_size)) {
    if (kGraph.IsOn(job_.device())) {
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

// A GPU reports that it is full, whereas Linux kills the process. So on a CPU we measure what the
// forward pass keeps for two small batches, and extrapolate.
absl::Status TrainingStep::CheckMemory() {
  const RunConfig& config = job_.config();
  const int64_t share = config.global_batch_size() / config.accumulation_steps() /
                        job_.communicator().shard().world_size;
  constexpr int64_t kProbe = 4;
  if (share <= 2 * kProbe) return absl::OkStatus();
  double held[2] = {};
  for (const int i : {0, 1}) {
    const Batch batch = job_.GenerateBatch((i + 1) * kProbe);
    const Losses keeps_activations = ComputeLosses(batch);
    held[i] = ProcessArena().bytes_in_use();
  }
  const double per_sample = (held[1] - held[0]) / kProbe;
  const double needed =
      job_.communicator().meeting().local.world_size * (held[0] + (share - kProbe) * per_sample);
  if (needed > MemoryLimitBytes()) {
    return BadInput(
        "global_batch_size %d needs about %.0f GiB, and this machine has %.0f; lower it, or raise "
        "accumulation_steps",
        config.global_batch_size(), needed / kGiB, MemoryLimitBytes() / kGiB);
  }
  if (needed > kGiB) {
    job_.journal().Say(absl::StrFormat("tensors need about %.1f GiB of memory", needed / kGiB));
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
