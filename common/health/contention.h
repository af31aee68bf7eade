// Measures how much processor time other work takes from this process, from Linux's accounts.
//
//   const CpuTimes before = ReadCpuTimes();
//   Work();
//   const double slowdown = SlowdownByOthers(ReadCpuTimes() - before, /*colleagues_seconds=*/0);

#ifndef TRAINMARK_COMMON_HEALTH_CONTENTION_H_
#define TRAINMARK_COMMON_HEALTH_CONTENTION_H_

#include <string>

namespace trainmark {

// Running totals, in seconds.
struct CpuTimes {
  CpuTimes operator-(const CpuTimes& earlier) const {
    return {own - earlier.own, waiting - earlier.waiting, busy - earlier.busy,
            stolen - earlier.stolen};
  }

  double own = 0;      // This process's threads ran.
  double waiting = 0;  // Its threads were ready to run, but had no core.
  double busy = 0;     // The cores that it may use ran any process.
  double stolen = 0;   // A hypervisor kept those cores from running.
};

CpuTimes ReadCpuTimes();

// Returns the time that the process lost to other work, as a fraction of the time that it ran. A
// busy process on each of its cores gives about 1. `colleagues_seconds` is the time of the job's
// other ranks on those cores, which is not other work. Nor is work that ran on a core that would
// have been idle.
double SlowdownByOthers(const CpuTimes& interval, double colleagues_seconds);

// Identifies the running kernel. Containers with different host names may share one, and then they
// share its cores.
std::string MachineId();

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_HEALTH_CONTENTION_H_
