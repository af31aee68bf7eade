#include "common/train/loop/saver.h"

#include <algorithm>
#include <cmath>

#include "absl/strings/str_format.h"
#include "common/base/files.h"
#include "common/base/machine.h"
#include "common/base/status.h"
#include "common/base/status_macros.h"
#include "common/device/trace.h"
#include "common/logging/progress_line.h"

namespace trainmark {

Saver::Saver(const Runtime& runtime, const State& state, Position& position,
             int64_t steps_per_epoch, Options options)
    : runtime_(runtime),
      options_(std::move(options)),
      config_(runtime.config.checkpoint()),
      position_(position),
      steps_per_epoch_(steps_per_epoch),
      bytes_(state.TotalBytes()),
      writer_(state, Folder(), *runtime.side_communicator, runtime.journal) {}

absl::Status Saver::CheckSpace() const {
  const auto check = [&]() -> absl::Status {
    // An old checkpoint is removed only after its successor is on the disk.
    const int kept = std::max(config_.keep_latest(), 1) +
                     (config_.keep_best() && runtime_.config.target().has_metric());
    TM_ASSIGN_OR_RETURN(const auto present, ListCheckpoints(Folder()));
    const int64_t count = config_.weights_only()
                              ? !IsTooLarge()
                              : 1 + std::max<int64_t>(kept - std::ssize(present), 0);
    const std::optional<int64_t> free =
        FreeBytes(Exists(Folder()) ? Folder() : options_.run_folder);
    if (!free || count * bytes_ <= *free) return absl::OkStatus();
    return BadInput(
        "%s has %s free, and needs room for %d checkpoints of %s; make room, choose another --out, "
        "or "
        "see checkpoint.keep_latest, keep_best and weights_only",
        options_.run_folder.string(), FormatBytes(*free), count, FormatBytes(bytes_));
  };
  return AllOk(runtime_.communicator.is_leader() ? check() : absl::OkStatus(),
               runtime_.communicator);
}

absl::Status Saver::Begin() {
  started_step_ = saved_step_ = position_.step();
  started_ms_ = NowMilliseconds();
  if (saved_step_ == 0) return absl::OkStatus();
  const Path parent = Folder();
  // The best checkpoint may have been removed in favour of a better one, which was then damaged.
  const bool lost =
      position_.has_best_step() && !Exists(parent / CheckpointName(position_.best_step()));
  if (runtime_.communicator.Max({lost})[0] != 0) {
    runtime_.journal.Say(
        "warning: the best checkpoint is gone, so the next evaluation takes its place");
    position_.clear_best_step();
    position_.clear_best_score();
  }
  if (!runtime_.communicator.is_leader()) return absl::OkStatus();
  TM_RETURN_IF_ERROR(SetAsideCheckpointsAfter(parent, saved_step_));
  writer_.Tidy(RetentionNow());
  return absl::OkStatus();
}

bool Saver::IsDue(int64_t step, bool evaluated) const {
  if (config_.weights_only()) return false;
  if (EndsKeptEpoch(step)) return true;
  if (config_.every_steps() > 0) return step % config_.every_steps() == 0;
  return evaluated && config_.every_seconds() == 0;
}

bool Saver::IsDueByTime() const {
  if (config_.weights_only() || writing()) return false;
  // With a deadline, the first save is due at once, to measure how long a save takes.
  if (options_.deadline && !longest_save_ms_) return began_writing_ms_ == 0;
  return config_.every_seconds() > 0 &&
         NowMilliseconds() - started_ms_ >= 1000 * config_.every_seconds();
}

bool Saver::IsDeadlineNear() const {
  const std::optional<int64_t> deadline = options_.deadline;
  // The last save may have to wait for a background save that has just begun.
  constexpr double kSaves = 2.5;
  constexpr int64_t kSpareMs = 10'000;
  return deadline &&
         NowMilliseconds() + kSaves * longest_save_ms_.value_or(0) + kSpareMs >= 1000 * *deadline;
}

bool Saver::MayBeBest(int64_t step) const {
  return config_.keep_best() && !config_.weights_only() && runtime_.config.target().has_metric() &&
         (step == pending_metrics_step_ || step == position_.best_step());
}

void Saver::NoteMetrics(const Evaluation& evaluation) {
  pending_metrics_step_.reset();
  const TargetConfig& target = runtime_.config.target();
  const auto metric = evaluation.metrics.find(std::string(target.metric()));
  if (!config_.keep_best() || metric == evaluation.metrics.end() || std::isnan(metric->second))
    return;
  const bool better = target.has_at_most() && !target.has_at_least()
                          ? metric->second < position_.best_score()
                          : metric->second > position_.best_score();
  // On a small validation set ties are common, and a run should not end with its earliest weights.
  const bool ties = config_.end_with_best() && metric->second == position_.best_score();
  if (position_.has_best_step() && !better && !ties) return;
  position_.set_best_step(evaluation.step);
  position_.set_best_score(metric->second);
}

absl::Status Saver::Save(bool last) {
  const TraceRange range("save");
  const Activity::Span span(runtime_.communicator.activity(), "saving", Activity::kOpenEnded);
  if (IsTooLarge()) {
    runtime_.journal.Say(absl::StrFormat(
        "the weights are not saved, since their %s exceed checkpoint.max_weights_gigabytes",
        FormatBytes(bytes_)));
    return absl::OkStatus();
  }
  const int64_t start_ms = NowMilliseconds();
  TM_RETURN_IF_ERROR(Finish());
  began_writing_ms_ = NowMilliseconds();
  if (std::exchange(started_step_, position_.step()) == position_.step()) {
    writer_.Tidy(RetentionNow());
  } else if (config_.background() && !last) {
    writer_.Start(position_, RetentionNow());
  } else {
    TM_RETURN_IF_ERROR(writer_.SaveNow(position_, RetentionNow()));
    NoteSaved();
  }
  started_ms_ = NowMilliseconds();
  if (!last) stalled_ms_ += started_ms_ - start_ms;
  return absl::OkStatus();
}

absl::Status Saver::SaveEarlierStep() {
  TM_RETURN_IF_ERROR(Finish());
  // A checkpoint of that step may exist already, but it does not record how the run ended.
  started_step_ = -1;
  TM_RETURN_IF_ERROR(Save(/*last=*/true));
  const bool leader = runtime_.communicator.is_leader();
  return AllOk(leader ? RemoveCheckpointsAfter(Folder(), position_.step()) : absl::OkStatus(),
               runtime_.communicator);
}

absl::Status Saver::LoadBest(const State& weights) {
  TM_RETURN_IF_ERROR(Finish());
  const Path best = Folder() / CheckpointName(position_.best_step());
  return AllOk(LoadWeights(best, weights, runtime_.journal,
                           {.communicator = runtime_.side_communicator.get()}),
               runtime_.communicator);
}

absl::Status Saver::Finish() {
  if (!writer_.started()) return absl::OkStatus();
  TM_RETURN_IF_ERROR(writer_.Finish());
  NoteSaved();
  return absl::OkStatus();
}

void Saver::NoteSaved() {
  saved_step_ = started_step_;
  longest_save_ms_ = std::max(longest_save_ms_.value_or(0), NowMilliseconds() - began_writing_ms_);
}

bool Saver::IsTooLarge() const {
  const double limit = config_.has_max_weights_gigabytes() ? config_.max_weights_gigabytes() : 10;
  return config_.weights_only() && bytes_ > limit * kGiB;
}

bool Saver::EndsKeptEpoch(int64_t step) const {
  const int64_t epoch = step / steps_per_epoch_;
  return config_.keep_epochs() && step % steps_per_epoch_ == 0 && (epoch < 10 || epoch % 10 == 0);
}

Retention Saver::RetentionNow() const {
  const int64_t step = position_.step();
  Retention retention = {{{kLatestLink, step}}, config_.keep_latest(), pending_metrics_step_};
  if (position_.has_best_step()) retention.links["best"] = position_.best_step();
  if (EndsKeptEpoch(step)) {
    retention.links[absl::StrFormat("epoch-%04d", step / steps_per_epoch_)] = step;
  }
  return retention;
}

}  // namespace trainmark
