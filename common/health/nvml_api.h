// The constants and structures of NVML that Trainmark uses. They are declared here so that no
// build needs NVIDIA's header. tests/fake_nvml.cc checks them against that header.

#ifndef TRAINMARK_COMMON_HEALTH_NVML_API_H_
#define TRAINMARK_COMMON_HEALTH_NVML_API_H_

#include <cstdint>

namespace trainmark::nvml {

inline constexpr int kSuccess = 0;
inline constexpr int kFunctionNotFound = 13;
inline constexpr int kGpuIsLost = 15;

inline constexpr int kDieSensor = 0;
inline constexpr int kSmClockDomain = 1;
inline constexpr int kMemoryClockDomain = 2;
inline constexpr int kCorrected = 0;
inline constexpr int kUncorrected = 1;
inline constexpr int kSinceDriverLoad = 0;
inline constexpr unsigned kMaxNvLinks = 18;

// The reasons why a card has lowered its clocks.
inline constexpr uint64_t kPowerCap = 0x4;
inline constexpr uint64_t kHardwareSlowdown = 0x8;
inline constexpr uint64_t kSoftwareThermalSlowdown = 0x20;
inline constexpr uint64_t kHardwareThermalSlowdown = 0x40;
inline constexpr uint64_t kPowerBrake = 0x80;

inline constexpr uint64_t kXidEvent = 0x8;

struct Event {
  void* device;
  uint64_t type;
  uint64_t data;
  unsigned gpu_instance;
  unsigned compute_instance;
};

struct Process {
  unsigned id;
  uint64_t memory_bytes;
  unsigned gpu_instance;
  unsigned compute_instance;
};

}  // namespace trainmark::nvml

#endif  // TRAINMARK_COMMON_HEALTH_NVML_API_H_
