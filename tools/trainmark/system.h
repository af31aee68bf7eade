// What can be found out about this machine and about the programs' libraries on it.

#ifndef TRAINMARK_TOOLS_TRAINMARK_SYSTEM_H_
#define TRAINMARK_TOOLS_TRAINMARK_SYSTEM_H_

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "common/formats/json.h"
#include "tools/trainmark/driver.h"
#include "tools/trainmark/installation.h"

namespace trainmark::cli {

// What //tools/probes:libraries saw from within a program that links LibTorch.
struct Libraries {
  std::string libtorch;  // Its file.
  bool cuda_build = false;
  std::map<std::string, std::string> versions;
  std::vector<std::string> openmp_runtimes;
  // For each GPU that LibTorch can see, why it cannot compute; or an empty text.
  std::vector<std::string> gpu_errors;
  std::string nvrtc_error;  // Why a trivial program does not compile; or an empty text.
};

struct System {
  std::string processor;
  int cores = 0;
  int64_t memory_bytes = 0;
  int64_t shared_memory_bytes = 0;  // Free in /dev/shm.
  std::optional<std::string> visible_devices;
  Driver driver;
  absl::StatusOr<Libraries> libraries = Libraries();
  std::vector<std::string> start_errors;  // Of the programs that fail although LibTorch loads.
};

// Without `try_gpus`, nothing is computed on them.
absl::StatusOr<Libraries> ProbeLibraries(const Installation& installation, bool try_gpus);
System Examine(const Installation& installation, bool try_gpus);

Json ToJson(const System& system);

// A few lines for people.
std::string Describe(const System& system);

// Turns 13000 into "13.0".
std::string CudaVersionText(int version);

}  // namespace trainmark::cli

#endif  // TRAINMARK_TOOLS_TRAINMARK_SYSTEM_H_
