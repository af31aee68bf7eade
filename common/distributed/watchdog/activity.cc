#include "common/distributed/watchdog/activity.h"

namespace trainmark {

Activity::Span::Span(Activity& activity, const char* name, Kind kind) : activity_(activity) {
  const absl::MutexLock lock(activity.mutex_);
  activity.open_.push_back({name, kind, Seconds(0)});
  activity.collectives_ += kind == kCollective;
}

Activity::Span::~Span() {
  const absl::MutexLock lock(activity_.mutex_);
  activity_.open_.pop_back();
}

void Activity::SetStep(int64_t step) {
  const absl::MutexLock lock(mutex_);
  step_ = step;
}

RankReport Activity::MakeReport(int rank) const {
  const absl::MutexLock lock(mutex_);
  RankReport report = {.rank = rank, .step = step_, .collectives = collectives_};
  for (const OpenSpan& span : open_)
    (span.kind == kCollective ? report.collective : report.work) = span.name;
  return report;
}

bool Activity::AdvanceTime(Seconds elapsed, Seconds timeout) {
  const absl::MutexLock lock(mutex_);
  bool overdue = false;
  for (OpenSpan& span : open_) {
    span.age += elapsed;
    overdue |= span.kind != kOpenEnded && span.age > timeout + Seconds(span.kind == kBrief ? 2 : 0);
  }
  return overdue;
}

}  // namespace trainmark
