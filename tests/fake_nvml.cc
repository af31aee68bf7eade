// A libnvidia-ml.so.1 that is compiled against NVIDIA's header. It knows the cards of emulated
// GPUs. They are healthy, except that rank 1's has the fault that FAKE_CARD names: hot, brake, ecc,
// remap, xid, pcie, nvlink, shared, lost, or unsupported, with which most queries fail.

#include <chrono>
#include <cstddef>
#include <cstdio>
#include <cstdlib>
#include <string>
#include <string_view>
#include <utility>

#include "common/health/nvml_api.h"
#include "nvml.h"

namespace ours = trainmark::nvml;

static_assert(ours::kSuccess == NVML_SUCCESS && ours::kGpuIsLost == NVML_ERROR_GPU_IS_LOST &&
              ours::kFunctionNotFound == NVML_ERROR_FUNCTION_NOT_FOUND);
static_assert(ours::kMaxNvLinks == NVML_NVLINK_MAX_LINKS);
static_assert(ours::kPowerCap == nvmlClocksEventReasonSwPowerCap &&
              ours::kHardwareSlowdown == nvmlClocksThrottleReasonHwSlowdown &&
              ours::kSoftwareThermalSlowdown == nvmlClocksEventReasonSwThermalSlowdown &&
              ours::kHardwareThermalSlowdown == nvmlClocksThrottleReasonHwThermalSlowdown &&
              ours::kPowerBrake == nvmlClocksThrottleReasonHwPowerBrakeSlowdown);
static_assert(ours::kDieSensor == NVML_TEMPERATURE_GPU && ours::kSmClockDomain == NVML_CLOCK_SM &&
              ours::kMemoryClockDomain == NVML_CLOCK_MEM);
static_assert(ours::kCorrected == NVML_MEMORY_ERROR_TYPE_CORRECTED &&
              ours::kUncorrected == NVML_MEMORY_ERROR_TYPE_UNCORRECTED &&
              ours::kSinceDriverLoad == NVML_VOLATILE_ECC);
static_assert(ours::kXidEvent == nvmlEventTypeXidCriticalError);
static_assert(sizeof(ours::Event) == sizeof(nvmlEventData_t) &&
              offsetof(ours::Event, type) == offsetof(nvmlEventData_t, eventType) &&
              offsetof(ours::Event, data) == offsetof(nvmlEventData_t, eventData));
static_assert(sizeof(ours::Process) == sizeof(nvmlProcessInfo_t));

// NOLINTBEGIN(readability-identifier-naming,google-runtime-int): these follow NVIDIA's header.
// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)

struct nvmlDevice_st {
  int rank;
};

struct nvmlEventSet_st {
  bool has_xid = false;
};

namespace {

constexpr unsigned kMilliwatts = 500'000;

bool Has(nvmlDevice_t card, std::string_view fault) {
  const char* chosen = std::getenv("FAKE_CARD");
  return card->rank == 1 && chosen != nullptr && chosen == fault;
}

template <typename T, typename Value>
nvmlReturn_t Answer(nvmlDevice_t card, T* place, Value value) {
  if (Has(card, "lost")) return NVML_ERROR_GPU_IS_LOST;
  if (Has(card, "unsupported")) return NVML_ERROR_NOT_SUPPORTED;
  *place = static_cast<T>(value);
  return NVML_SUCCESS;
}

nvmlReturn_t AnswerText(char* place, unsigned length, const std::string& text) {
  std::snprintf(place, length, "%s", text.c_str());
  return NVML_SUCCESS;
}

}  // namespace

nvmlReturn_t nvmlInit_v2() { return NVML_SUCCESS; }

nvmlReturn_t nvmlDeviceGetHandleByUUID(const char* uuid, nvmlDevice_t* device) {
  static nvmlDevice_st card;
  constexpr std::string_view kPrefix = "GPU-emulated-";
  if (!std::string_view(uuid).starts_with(kPrefix)) return NVML_ERROR_NOT_FOUND;
  card.rank = std::stoi(uuid + kPrefix.size());
  *device = &card;
  return NVML_SUCCESS;
}

nvmlReturn_t nvmlSystemGetDriverVersion(char* version, unsigned length) {
  return AnswerText(version, length, "580.00");
}
nvmlReturn_t nvmlDeviceGetSerial(nvmlDevice_t device, char* serial, unsigned length) {
  return AnswerText(serial, length, "165000000000" + std::to_string(device->rank));
}
nvmlReturn_t nvmlDeviceGetVbiosVersion(nvmlDevice_t /*device*/, char* version, unsigned length) {
  return AnswerText(version, length, "96.00.00.00.01");
}

nvmlReturn_t nvmlDeviceGetTemperature(nvmlDevice_t device, nvmlTemperatureSensors_t /*sensor*/,
                                      unsigned* temp) {
  return Answer(device, temp, Has(device, "hot") ? 91 : 60);
}
nvmlReturn_t nvmlDeviceGetPowerUsage(nvmlDevice_t device, unsigned* power) {
  return Answer(device, power, kMilliwatts);
}
nvmlReturn_t nvmlDeviceGetEnforcedPowerLimit(nvmlDevice_t device, unsigned* limit) {
  return Answer(device, limit, 700'000);
}
nvmlReturn_t nvmlDeviceGetTotalEnergyConsumption(nvmlDevice_t device, unsigned long long* energy) {
  const std::chrono::duration<double> uptime = std::chrono::steady_clock::now().time_since_epoch();
  return Answer(device, energy, kMilliwatts * uptime.count());
}
nvmlReturn_t nvmlDeviceGetClockInfo(nvmlDevice_t device, nvmlClockType_t type, unsigned* clock) {
  return Answer(device, clock, type == NVML_CLOCK_MEM ? 2619 : Has(device, "hot") ? 1100 : 1980);
}
nvmlReturn_t nvmlDeviceGetCurrentClocksEventReasons(nvmlDevice_t device,
                                                    unsigned long long* reasons) {
  const auto cause = Has(device, "hot")     ? nvmlClocksThrottleReasonHwThermalSlowdown
                     : Has(device, "brake") ? nvmlClocksThrottleReasonHwPowerBrakeSlowdown
                                            : 0;
  return Answer(
      device, reasons,
      cause == 0 ? nvmlClocksEventReasonSwPowerCap : cause | nvmlClocksThrottleReasonHwSlowdown);
}

nvmlReturn_t nvmlDeviceGetTotalEccErrors(nvmlDevice_t device, nvmlMemoryErrorType_t type,
                                         nvmlEccCounterType_t /*counter*/,
                                         unsigned long long* count) {
  return Answer(device, count, type == NVML_MEMORY_ERROR_TYPE_CORRECTED ? 7 : Has(device, "ecc"));
}
nvmlReturn_t nvmlDeviceGetRemappedRows(nvmlDevice_t device, unsigned* corrected,
                                       unsigned* uncorrected, unsigned* pending, unsigned* failed) {
  *corrected = *uncorrected = *failed = 0;
  return Answer(device, pending, Has(device, "remap"));
}

nvmlReturn_t nvmlDeviceGetCurrPcieLinkGeneration(nvmlDevice_t device, unsigned* generation) {
  return Answer(device, generation, 5);
}
nvmlReturn_t nvmlDeviceGetMaxPcieLinkGeneration(nvmlDevice_t device, unsigned* generation) {
  return Answer(device, generation, 5);
}
nvmlReturn_t nvmlDeviceGetCurrPcieLinkWidth(nvmlDevice_t device, unsigned* width) {
  return Answer(device, width, Has(device, "pcie") ? 8 : 16);
}
nvmlReturn_t nvmlDeviceGetMaxPcieLinkWidth(nvmlDevice_t device, unsigned* width) {
  return Answer(device, width, 16);
}
nvmlReturn_t nvmlDeviceGetPcieReplayCounter(nvmlDevice_t device, unsigned* value) {
  return Answer(device, value, 3);
}
nvmlReturn_t nvmlDeviceGetNvLinkState(nvmlDevice_t device, unsigned link,
                                      nvmlEnableState_t* active) {
  const bool is_down = Has(device, "nvlink") && link == 4;
  return Answer(device, active, is_down ? NVML_FEATURE_DISABLED : NVML_FEATURE_ENABLED);
}

nvmlReturn_t nvmlDeviceGetComputeRunningProcesses_v3(nvmlDevice_t device, unsigned* count,
                                                     nvmlProcessInfo_t* infos) {
  const unsigned running = Has(device, "shared") ? 2 : 1;
  if (*count < running) return NVML_ERROR_INSUFFICIENT_SIZE;
  for (unsigned i = 0; i < running; ++i) infos[i] = {};
  return Answer(device, count, running);
}

nvmlReturn_t nvmlEventSetCreate(nvmlEventSet_t* set) {
  *set = new nvmlEventSet_st;
  return NVML_SUCCESS;
}
nvmlReturn_t nvmlEventSetFree(nvmlEventSet_t set) {
  delete set;
  return NVML_SUCCESS;
}
nvmlReturn_t nvmlDeviceRegisterEvents(nvmlDevice_t device, unsigned long long types,
                                      nvmlEventSet_t set) {
  return Answer(device, &set->has_xid,
                Has(device, "xid") && (types & nvmlEventTypeXidCriticalError) != 0);
}
nvmlReturn_t nvmlEventSetWait_v2(nvmlEventSet_t set, nvmlEventData_t* data, unsigned /*timeout*/) {
  if (!std::exchange(set->has_xid, false)) return NVML_ERROR_TIMEOUT;
  data->eventType = nvmlEventTypeXidCriticalError;
  data->eventData = 48;
  return NVML_SUCCESS;
}

// NOLINTEND(readability-inconsistent-declaration-parameter-name)
// NOLINTEND(readability-identifier-naming,google-runtime-int)
