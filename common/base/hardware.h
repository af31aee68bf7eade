// Describes the host's processors, memory and operating system, for run records and submissions.

#ifndef TRAINMARK_COMMON_BASE_HARDWARE_H_
#define TRAINMARK_COMMON_BASE_HARDWARE_H_

#include <cstdint>
#include <string>

namespace trainmark {

// Covers the whole machine, even if this process may use only part of it (for that, see machine.h).
// A value that Linux does not report is empty or 0.
struct Hardware {
  int sockets = 0;
  int cores = 0;
  int threads = 0;
  std::string caches;  // One core's CPU caches, such as "L1d 32K, L1i 32K, L2 1024K".
  int64_t memory_bytes = 0;
  std::string operating_system;
};

Hardware DetectHardware();

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_BASE_HARDWARE_H_
