#include "common/health/card_monitor.h"

#include <chrono>
#include <utility>

namespace trainmark {

CardMonitor::CardMonitor(std::unique_ptr<NvmlCard> card)
    : card_(std::move(card)), sampler_(std::chrono::seconds(1), [this] { Sample(); }) {
  Sample();
}

void CardMonitor::Sample() {
  const absl::MutexLock lock(mutex_);
  const CardHealth reading = card_->Read();
  total_.Add(reading);
  recent_.Add(reading);
}

CardHealth CardMonitor::Total() {
  Sample();
  const absl::MutexLock lock(mutex_);
  return total_.health();
}

Json CardMonitor::Report() {
  Json report = card_->identity();
  report["health"] = Total().ToJson();
  return report;
}

CardHealth CardMonitor::TakeRecent() {
  Sample();
  const absl::MutexLock lock(mutex_);
  CardHealth health = recent_.health();
  recent_.Restart();
  return health;
}

}  // namespace trainmark
