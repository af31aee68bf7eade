#include "common/train/probe/contention_meter.h"

#include <algorithm>
#include <string>
#include <utility>

#include "common/base/machine.h"
#include "common/distributed/collectives/gather_json.h"

namespace trainmark {

ContentionMeter::ContentionMeter(Communicator& all) : all_(all) {
  const std::string machine = MachineId();
  const std::vector<int> cores = UsableCoreNumbers();
  const Json places = GatherJson({{"machine", machine}, {"cores", cores}}, all);
  for (int rank = 0; rank < all.shard().world_size; ++rank) {
    if (rank == all.shard().rank || places[rank]["machine"] != machine) continue;
    const std::vector<int> theirs = places[rank]["cores"];
    if (std::ranges::find_first_of(theirs, cores) != theirs.end()) colleagues_.push_back(rank);
  }
  start_ = ReadCpuTimes();
}

double ContentionMeter::Lap() {
  const CpuTimes now = ReadCpuTimes();
  const CpuTimes interval = now - std::exchange(start_, now);
  const torch::Tensor own_seconds = all_.GatherRows(torch::tensor({interval.own}, torch::kDouble));
  double colleagues_seconds = 0;
  for (const int rank : colleagues_)
    colleagues_seconds += own_seconds.const_data_ptr<double>()[rank];
  return SlowdownByOthers(interval, colleagues_seconds);
}

}  // namespace trainmark
