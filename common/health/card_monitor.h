// Watches a GPU's health from a background thread, in constant memory.
//
//   CardMonitor monitor(NvmlCard::Open(uuid));
//   Train();
//   const Json report = monitor.Report();

#ifndef TRAINMARK_COMMON_HEALTH_CARD_MONITOR_H_
#define TRAINMARK_COMMON_HEALTH_CARD_MONITOR_H_

#include <memory>

#include "absl/synchronization/mutex.h"
#include "common/base/periodic.h"
#include "common/formats/json.h"
#include "common/health/card_health.h"
#include "common/health/nvml.h"

namespace trainmark {

// Reads the card once a second, and again whenever it is asked. Thread-safe.
class CardMonitor {
 public:
  // `card` must not be null.
  explicit CardMonitor(std::unique_ptr<NvmlCard> card);

  // Returns the health since the monitor was created.
  CardHealth Total();
  // Returns the card's identity, with Total() as its field `health`.
  Json Report();
  // Returns the health since the last call.
  CardHealth TakeRecent();

 private:
  void Sample();

  const std::unique_ptr<NvmlCard> card_;
  absl::Mutex mutex_;
  HealthAccumulator total_ ABSL_GUARDED_BY(mutex_);
  HealthAccumulator recent_ ABSL_GUARDED_BY(mutex_);
  PeriodicTask sampler_;
};

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_HEALTH_CARD_MONITOR_H_
