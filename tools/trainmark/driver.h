#ifndef TRAINMARK_TOOLS_TRAINMARK_DRIVER_H_
#define TRAINMARK_TOOLS_TRAINMARK_DRIVER_H_

#include <cstdint>
#include <string>
#include <vector>

namespace trainmark::cli {

struct Gpu {
  std::string name;
  int capability = 0;  // As in 90 for 9.0.
  int64_t memory_bytes = 0;
};

struct Driver {
  bool installed = false;  // Whether libcuda.so.1 loads.
  std::string release;     // Of the kernel's module. Empty if none is loaded.
  int cuda_version = 0;    // The newest that it can run, as in 13000 for 13.0.
  int start_error = 0;     // The CUresult of cuInit.
  std::string start_error_name;
  std::vector<Gpu> gpus;
};

// Asks NVIDIA's driver itself, which works even where LibTorch does not.
Driver AskDriver();

}  // namespace trainmark::cli

#endif  // TRAINMARK_TOOLS_TRAINMARK_DRIVER_H_
