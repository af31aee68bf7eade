// Measures how much processor time each rank loses to work from outside the job.

#ifndef TRAINMARK_COMMON_TRAIN_PROBE_CONTENTION_METER_H_
#define TRAINMARK_COMMON_TRAIN_PROBE_CONTENTION_METER_H_

#include <vector>

#include "common/distributed/collectives/communicator.h"
#include "common/health/contention.h"

namespace trainmark {

// The constructor and Lap are collective. Ranks must be pinned to their cores before it is created.
// Linux forgets how long a thread has waited once it ends, so the working threads must outlive an
// interval.
class ContentionMeter {
 public:
  // `all` must outlive the meter.
  explicit ContentionMeter(Communicator& all);

  // Returns this rank's SlowdownByOthers since the last call, or since the meter was created.
  double Lap();

 private:
  Communicator& all_;
  std::vector<int> colleagues_;  // The other ranks that may run on this rank's cores.
  CpuTimes start_;
};

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_TRAIN_PROBE_CONTENTION_METER_H_
