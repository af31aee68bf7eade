#include "common/health/contention.h"

#include <unistd.h>

#include <algorithm>
#include <ctime>
#include <filesystem>
#include <fstream>
#include <sstream>
#include <vector>

#include "absl/strings/numbers.h"
#include "common/base/machine.h"

namespace trainmark {
namespace {

double SecondsWaiting() {
  double seconds = 0;
  for (const auto& thread : std::filesystem::directory_iterator("/proc/self/task")) {
    double running_ns = 0, waiting_ns = 0;
    std::ifstream(thread.path() / "schedstat") >> running_ns >> waiting_ns;
    seconds += 1e-9 * waiting_ns;
  }
  return seconds;
}

}  // namespace

CpuTimes ReadCpuTimes() {
  CpuTimes times = {.own = 1.0 * std::clock() / CLOCKS_PER_SEC, .waiting = SecondsWaiting()};
  const std::vector<int> cores = UsableCoreNumbers();
  const double tick = 1.0 / sysconf(_SC_CLK_TCK);
  std::ifstream accounts("/proc/stat");
  for (std::string line; std::getline(accounts, line) && line.starts_with("cpu");) {
    std::istringstream fields(line);
    std::string name;
    // Interrupts are left out, since the job's own network traffic causes most of them.
    double user = 0, niced = 0, system = 0, idle = 0, io = 0, interrupts = 0, deferred = 0;
    double stolen = 0;
    fields >> name >> user >> niced >> system >> idle >> io >> interrupts >> deferred >> stolen;
    int core = 0;
    if (!absl::SimpleAtoi(name.substr(3), &core) || !std::ranges::binary_search(cores, core))
      continue;
    times.busy += tick * (user + niced + system);
    times.stolen += tick * stolen;
  }
  return times;
}

double SlowdownByOthers(const CpuTimes& interval, double colleagues_seconds) {
  // Linux counts in ticks of 10 ms, which would swamp a shorter time.
  constexpr double kMinSeconds = 0.5;
  const double others = interval.busy - interval.own - colleagues_seconds;
  const double lost = std::max(std::min(others, interval.waiting), 0.0);
  return lost / std::max(interval.own, kMinSeconds) +
         interval.stolen / std::max(interval.busy, kMinSeconds);
}

std::string MachineId() {
  std::string id = HostName();
  std::ifstream("/proc/sys/kernel/random/boot_id") >> id;
  return id;
}

}  // namespace trainmark
