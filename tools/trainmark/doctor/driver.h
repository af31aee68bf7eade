// Queries the NVIDIA driver and its GPUs, without LibTorch or the CUDA toolkit.

#ifndef TRAINMARK_TOOLS_TRAINMARK_DOCTOR_DRIVER_H_
#define TRAINMARK_TOOLS_TRAINMARK_DOCTOR_DRIVER_H_

#include <cstdint>
#include <string>
#include <vector>

namespace trainmark::cli {

struct Gpu {
  std::string name;
  int capability = 0;  // The compute capability, as in 90 for 9.0.
  int64_t memory_bytes = 0;
};

struct Driver {
  bool installed = false;  // Whether libcuda.so.1 loads.
  std::string release;     // The version of the kernel module. Empty if none is loaded.
  int cuda_version = 0;    // The newest supported CUDA version, as in 13000 for 13.0.
  int start_error = 0;     // The CUresult of cuInit.
  std::string start_error_name;
  std::vector<Gpu> gpus;
};

// Calls libcuda.so.1 directly, so it works even where LibTorch does not.
Driver QueryDriver();

}  // namespace trainmark::cli

#endif  // TRAINMARK_TOOLS_TRAINMARK_DOCTOR_DRIVER_H_
