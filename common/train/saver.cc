#include "common/train/saver.h"

#include <cmath>

#include "absl/strings/str_format.h"
#include "common/base/machine.h"
#include "common/base/status_macros.h"
#include "common/checkpoint/weights.h"
#include "common/device/trace.h"

namespace trainmark {

Saver::Saver(Job& job, const State& state, Position& position, int64_t steps_per_epoch)
    : job_(job),
      config_(job.config().checkpoint()),
      position_(position),
      steps_per_epoch_(steps_per_epoch),
      writer_(state, job.run_folder() / kCheckpointsFolder, job.side(), job.journal()) {}

absl::Status Saver::Begin() {
  started_step_ = saved_step_ = position_.step();
  started_ms_ = NowMilliseconds();
  if (saved_step_ == 0) return absl::OkStatus();
  const Path parent = job_.run_folder() / kCheckpointsFolder;
  // It may have made way for a better one, which was then damaged.
  const bool lost =
      position_.has_best_step() && !Exists(parent / CheckpointName(position_.best_step()));
  job_.communicator().StartMax({lost});
  if (job_.communicator().FinishMax()[0] != 0) {
    job_.journal().Say(
        "warning: the best checkpoint is gone, so the next evaluation takes its place");
    position_.clear_best_step();
    position_.clear_best_score();
  }
  if (!job_.communicator().is_leader()) return absl::OkStatus();
  TM_RETURN_IF_ERROR(SetAsideCheckpointsAfter(parent, saved_step_));
  writer_.Tidy(RetentionNow());
  return absl::OkStatus();
}

bool Saver::IsDue(int64_t step, bool evaluated) const {
  if (EndsKeptEpoch(step)) return true;
  if (config_.every_steps() > 0) return step % config_.every_steps() == 0;
  return evaluated && config_.every_seconds() == 0;
}

bool Saver::IsDueByTime() const {
  return config_.every_seconds() > 0 && !writing() &&
         NowMilliseconds() - started_ms_ >= 1000 * config_.every_seconds();
}

bool Saver::IsContender(int64_t step) const {
  return config_.keep_best() && job_.config().target().has_metric() &&
         (step == being_scored_ || step == position_.best_step());
}

void Saver::NoteScores(const Evaluation& evaluation) {
  being_scored_.reset();
  const TargetConfig& target = job_.config().target();
  const auto score = evaluation.metrics.find(std::string(target.metric()));
  if (!config_.keep_best() || score == evaluation.metrics.end() || std::isnan(score->second))
    return;
  const bool better = target.has_at_most() && !target.has_at_least()
                          ? score->second < position_.best_score()
                          : score->second > position_.best_score();
  if (position_.has_best_step() && !better) return;
  position_.set_best_step(evaluation.step);
  position_.set_best_score(score->second);
}

absl::Status Saver::Save(bool last) {
  const TraceRange range("save");
  const Activity::Span span(job_.communicator().activity(), "saving", Activity::kOpenEnded);
  const int64_t start_ms = NowMilliseconds();
  TM_RETURN_IF_ERROR(Finish());
  if (std::exchange(started_step_, position_.step()) == position_.step()) {
    writer_.Tidy(RetentionNow());
  } else if (config_.background() && !last) {
    writer_.Start(position_, RetentionNow());
  } else {
    TM_RETURN_IF_ERROR(writer_.SaveNow(position_, RetentionNow()));
    saved_step_ = started_step_;
  }
  started_ms_ = NowMilliseconds();
  if (!last) stalled_ms_ += started_ms_ - start_ms;
  return absl::OkStatus();
}

absl::Status Saver::Finish() {
  if (!writer_.started()) return absl::OkStatus();
  TM_RETURN_IF_ERROR(writer_.Finish());
  saved_step_ = started_step_;
  return absl::OkStatus();
}

bool Saver::EndsKeptEpoch(int64_t step) const {
  const int64_t epoch = step / steps_per_epoch_;
  return config_.keep_epochs() && step % steps_per_epoch_ == 0 && (epoch < 10 || epoch % 10 == 0);
}

Retention Saver::RetentionNow() const {
  const int64_t step = position_.step();
  Retention retention = {{{kLatestLink, step}}, config_.keep_latest(), being_scored_};
  if (position_.has_best_step()) retention.links["best"] = position_.best_step();
  if (EndsKeptEpoch(step)) {
    retention.links[absl::StrFormat("epoch-%04d", step / steps_per_epoch_)] = step;
  }
  return retention;
}

}  // namespace trainmark
