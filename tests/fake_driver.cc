// A libcuda.so.1 with two cards. FAKE_CUDA_VERSION and FAKE_START_ERROR set what it answers.

#include <cstdio>
#include <cstdlib>
#include <string>

namespace {

int Setting(const char* name, int otherwise) {
  const char* value = std::getenv(name);
  return value == nullptr ? otherwise : std::stoi(value);
}

template <typename T>
int Answer(T* place, T value) {
  *place = value;
  return 0;
}

}  // namespace

extern "C" {

int cuInit(unsigned /*flags*/) { return Setting("FAKE_START_ERROR", 0); }
int cuGetErrorName(int /*error*/, const char** name) { return Answer(name, "CUDA_ERROR_FAKE"); }
int cuDriverGetVersion(int* version) {
  return Answer(version, Setting("FAKE_CUDA_VERSION", 13000));
}
int cuDeviceGetCount(int* count) { return Answer(count, 2); }
int cuDeviceGet(int* device, int index) { return Answer(device, index); }
int cuDeviceTotalMem_v2(size_t* bytes, int /*device*/) { return Answer(bytes, size_t{80} << 30); }
int cuDeviceGetAttribute(int* value, int attribute, int /*device*/) {
  constexpr int kCapabilityMajor = 75;
  return Answer(value, attribute == kCapabilityMajor ? 9 : 0);
}
int cuDeviceGetName(char* name, int length, int /*device*/) {
  std::snprintf(name, length, "Fake H100");
  return 0;
}

}  // extern "C"
