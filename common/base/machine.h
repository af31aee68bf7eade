// The processors, memory, environment and clock that are available to this process, and its
// resource usage.

#ifndef TRAINMARK_COMMON_BASE_MACHINE_H_
#define TRAINMARK_COMMON_BASE_MACHINE_H_

#include <cstdint>
#include <map>
#include <string>
#include <vector>

namespace trainmark {

// Returns how many logical CPUs this process can keep busy: the number in its affinity mask, or its
// cgroup's CPU quota (rounded up) if that is lower.
int UsableCores();

// Both return the logical CPUs in this process's affinity mask. The list reads like "0-3,8".
std::vector<int> UsableCoreNumbers();
std::string CpuAffinityList();

// Divides the affinity mask into `count` equal slices, and pins all threads of this process to
// slice `index`. Does nothing if there are fewer than `count` CPUs.
void PinToCoreSlice(int index, int count);

std::string HostName();

using Variables = std::map<std::string, std::string>;
Variables EnvironmentVariables();

std::string ProcessorName();

// Whether the processor multiplies bfloat16 in hardware.
bool HasNativeBfloat16();

inline constexpr double kGiB = 1 << 30;

// The machine's memory, or its control group's limit if that is lower.
int64_t MemoryLimitBytes();

struct ResourceUsage {
  int64_t peak_resident_bytes;
  int64_t page_faults;
};
ResourceUsage ProcessResourceUsage();

// Returns milliseconds since 1970. The wall clock is read once and a monotonic clock thereafter, so
// that durations stay correct if the system time is changed.
int64_t NowMilliseconds();

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_BASE_MACHINE_H_
