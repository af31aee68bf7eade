#include "workloads/video/eval/evaluator.h"

#include <algorithm>
#include <utility>

namespace trainmark::video {
namespace {

// Draws one column for each of a few windows. From top to bottom, a column shows the last context
// frame, the prediction 1 s ahead, and the true frame.
Pictures SampleGrid(const Batch& batch, const QualityPlan& plan, const Forecaster& forecaster) {
  constexpr int64_t kColumns = 8;
  torch::Tensor rows = (batch["ahead"] >= plan.one_second).nonzero().flatten().cpu();
  if (rows.numel() == 0) return {};
  rows = rows.slice(0, 0, {}, std::max<int64_t>(rows.numel() / kColumns, 1)).slice(0, 0, kColumns);
  const torch::Tensor shown = batch["shown"].cpu().index_select(0, rows);
  const torch::Tensor predicted =
      forecaster.Jump(InitialRolloutState(batch).Select(rows), plan.one_second).cpu();
  const torch::Tensor columns = torch::cat(
      {shown.select(1, 0), predicted, shown.select(1, plan.IndexOf(plan.one_second))}, 1);
  return {{"samples", torch::cat(columns.unbind(), 1)}};
}

}  // namespace

VideoEvaluator::VideoEvaluator(Errors errors, std::optional<Sampling> sampling,
                               const WorkloadContext& context)
    : errors_(std::move(errors)),
      sampling_(std::move(sampling)),
      communicator_(context.communicator),
      journal_(context.journal),
      total_(torch::zeros(2, torch::dtype(torch::kDouble).device(context.device))) {}

bool VideoEvaluator::IncludeFinalMetrics() {
  if (!sampling_ || quality_) return false;
  quality_.emplace(sampling_->plan, sampling_->forecaster, communicator_, journal_);
  return true;
}

void VideoEvaluator::Add(const Batch& batch) {
  if (batch.size() == 0) return;
  const torch::Tensor errors = errors_(batch);
  total_ += errors.to(torch::kDouble).sum(1);
  goals_ += errors.size(1);
  if (!sampling_ || !batch.tensors.contains("shown")) return;
  if (pictures_.empty() && communicator_.is_leader()) {
    pictures_ = SampleGrid(batch, sampling_->plan, sampling_->forecaster);
  }
  if (quality_) quality_->Add(batch);
}

absl::StatusOr<Metrics> VideoEvaluator::Finish() {
  const torch::Tensor sums = torch::constant_pad_nd(total_.cpu(), {0, 1}, goals_);
  communicator_.Sum(sums);
  Metrics metrics = quality_ ? quality_->Finish() : Metrics();
  metrics["val_loss"] = (sums[0] / sums[2]).item<double>();
  metrics["val_loss_ratio"] = (sums[0] / sums[1]).item<double>();
  return metrics;
}

}  // namespace trainmark::video
