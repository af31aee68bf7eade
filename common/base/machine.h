// What this process has to run on, and what it has used.

#ifndef TRAINMARK_COMMON_BASE_MACHINE_H_
#define TRAINMARK_COMMON_BASE_MACHINE_H_

#include <cstdint>
#include <map>
#include <string>

namespace trainmark {

// How many processors this process can keep busy: those that it may run on, or its control group's
// quota if that is less.
int UsableCores();

// The numbers of those that it may run on: "0-3,8".
std::string CoreList();

// Divides them into `count` equal shares, and keeps this process's threads to one. Does nothing if
// there are too few.
void KeepToShareOfCores(int index, int count);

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

// Milliseconds since 1970. The wall clock is read once and a monotonic clock thereafter, so that
// differences stay true when the system's time is set.
int64_t NowMilliseconds();

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_BASE_MACHINE_H_
