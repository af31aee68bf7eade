#include "tools/trainmark/doctor/driver.h"

#include <dlfcn.h>

#include <fstream>

namespace trainmark::cli {
namespace {

// Copied from cuda.h, which a CPU-only build does not have.
constexpr int kCapabilityMajor = 75;
constexpr int kCapabilityMinor = 76;
constexpr int kNotFound = 500;

// Every function of the driver returns a CUresult, which is zero for success.
template <typename... Arguments>
int Call(void* library, const char* name, Arguments... arguments) {
  auto* function = reinterpret_cast<int (*)(Arguments...)>(dlsym(library, name));
  return function == nullptr ? kNotFound : function(arguments...);
}

Gpu QueryGpu(void* library, int index) {
  int device = 0;
  char name[256] = {};
  int major = 0;
  int minor = 0;
  size_t bytes = 0;
  Call(library, "cuDeviceGet", &device, index);
  Call(library, "cuDeviceGetName", &name[0], int{sizeof name - 1}, device);
  Call(library, "cuDeviceGetAttribute", &major, kCapabilityMajor, device);
  Call(library, "cuDeviceGetAttribute", &minor, kCapabilityMinor, device);
  Call(library, "cuDeviceTotalMem_v2", &bytes, device);
  return {name, 10 * major + minor, static_cast<int64_t>(bytes)};
}

}  // namespace

Driver QueryDriver() {
  Driver driver;
  std::ifstream("/sys/module/nvidia/version") >> driver.release;
  void* library = dlopen("libcuda.so.1", RTLD_NOW);
  if (library == nullptr) return driver;
  driver.installed = true;
  Call(library, "cuDriverGetVersion", &driver.cuda_version);
  driver.start_error = Call(library, "cuInit", 0U);
  if (driver.start_error != 0) {
    const char* name = nullptr;
    Call(library, "cuGetErrorName", driver.start_error, &name);
    driver.start_error_name = name != nullptr ? name : std::to_string(driver.start_error);
    return driver;
  }
  int count = 0;
  Call(library, "cuDeviceGetCount", &count);
  for (int i = 0; i < count; ++i) driver.gpus.push_back(QueryGpu(library, i));
  return driver;
}

}  // namespace trainmark::cli
