#ifndef TRAINMARK_COMMON_BASE_HARDWARE_H_
#define TRAINMARK_COMMON_BASE_HARDWARE_H_

#include <cstdint>
#include <string>

namespace trainmark {

// The whole machine, whatever share of it this process has. What Linux does not tell is empty or 0.
struct Hardware {
  int sockets = 0;
  int cores = 0;
  int threads = 0;
  std::string caches;  // Those that a core uses: "L1d 32K, L1i 32K, L2 1024K".
  int64_t memory_bytes = 0;
  std::string operating_system;
};

Hardware ExamineHardware();

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_BASE_HARDWARE_H_
