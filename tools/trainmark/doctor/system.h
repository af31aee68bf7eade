// Collects facts about this machine and about the libraries that the workloads load on it.

#ifndef TRAINMARK_TOOLS_TRAINMARK_DOCTOR_SYSTEM_H_
#define TRAINMARK_TOOLS_TRAINMARK_DOCTOR_SYSTEM_H_

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "common/formats/json.h"
#include "tools/trainmark/doctor/driver.h"
#include "tools/trainmark/installation.h"

namespace trainmark::cli {

// What //tools/probes:libraries saw from within a program that links LibTorch.
struct Libraries {
  std::string libtorch;  // The path of libtorch_cpu.
  bool cuda_build = false;
  std::map<std::string, std::string> versions;
  std::vector<std::string> openmp_runtimes;
  // For each GPU that LibTorch can see, why it cannot compute, or an empty string if it can.
  std::vector<std::string> gpu_errors;
  std::string nvrtc_error;  // Why NVRTC cannot compile a trivial program. Empty if it can.
};

struct System {
  std::string processor;
  int cores = 0;
  int64_t memory_bytes = 0;
  int64_t shared_memory_bytes = 0;             // Free in /dev/shm.
  std::optional<std::string> visible_devices;  // CUDA_VISIBLE_DEVICES.
  Driver driver;
  absl::StatusOr<Libraries> libraries = Libraries();
  // One message for each program that fails to start although LibTorch loads.
  std::vector<std::string> start_errors;
};

// If `try_gpus` is true, these also run a small computation on each GPU, and fill in `gpu_errors`.
absl::StatusOr<Libraries> ProbeLibraries(const Installation& installation, bool try_gpus);
System Examine(const Installation& installation, bool try_gpus);

Json ToJson(const System& system);

// Returns a few lines of text for the console.
std::string Describe(const System& system);

// Turns 13000 into "13.0".
std::string CudaVersionText(int version);

}  // namespace trainmark::cli

#endif  // TRAINMARK_TOOLS_TRAINMARK_DOCTOR_SYSTEM_H_
