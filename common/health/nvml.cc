#include "common/health/nvml.h"

#include <dlfcn.h>

#include <array>
#include <cstdint>
#include <optional>

#include "common/health/nvml_api.h"

namespace trainmark {
namespace {

// Every function of NVML returns a code, which is nvml::kSuccess or an error.
template <typename... Arguments>
int Call(const char* name, Arguments... arguments) {
  static void* const library = dlopen("libnvidia-ml.so.1", RTLD_NOW);
  auto* function =
      library == nullptr ? nullptr : reinterpret_cast<int (*)(Arguments...)>(dlsym(library, name));
  return function == nullptr ? nvml::kFunctionNotFound : function(arguments...);
}

// Calls a function whose last parameter receives the answer.
template <typename Answer, typename... Arguments>
std::optional<Answer> Query(const char* name, Arguments... arguments) {
  Answer answer = {};
  if (Call(name, arguments..., &answer) != nvml::kSuccess) return std::nullopt;
  return answer;
}

template <typename... Arguments>
std::string QueryText(const char* name, Arguments... arguments) {
  std::array<char, 128> text = {};
  const unsigned room = text.size() - 1;
  return Call(name, arguments..., text.data(), room) == nvml::kSuccess ? text.data() : "";
}

std::optional<double> FromThousandths(std::optional<double> value) {
  return value ? std::optional(*value / 1000) : std::nullopt;
}

void ReadPowerAndClocks(void* device, CardHealth& health) {
  health[Gauge::kPower] = FromThousandths(Query<unsigned>("nvmlDeviceGetPowerUsage", device));
  health[Gauge::kPowerLimit] =
      FromThousandths(Query<unsigned>("nvmlDeviceGetEnforcedPowerLimit", device));
  health[Gauge::kEnergy] =
      FromThousandths(Query<uint64_t>("nvmlDeviceGetTotalEnergyConsumption", device));
  health[Gauge::kSmClock] = Query<unsigned>("nvmlDeviceGetClockInfo", device, nvml::kSmClockDomain);
  health[Gauge::kMemoryClock] =
      Query<unsigned>("nvmlDeviceGetClockInfo", device, nvml::kMemoryClockDomain);
  const auto reasons = Query<uint64_t>("nvmlDeviceGetCurrentClocksEventReasons", device);
  if (!reasons) return;
  const auto has = [&](uint64_t mask) { return (*reasons & mask) != 0; };
  health[Gauge::kPowerCapped] = has(nvml::kPowerCap);
  health[Gauge::kThermallyThrottled] =
      has(nvml::kSoftwareThermalSlowdown | nvml::kHardwareThermalSlowdown);
  // The general bit is also set when the cause is heat.
  health[Gauge::kHardwareSlowdown] =
      has(nvml::kPowerBrake) ||
      (has(nvml::kHardwareSlowdown) && !has(nvml::kHardwareThermalSlowdown));
}

void ReadMemoryErrors(void* device, CardHealth& health) {
  const auto errors = [&](int kind) {
    return Query<uint64_t>("nvmlDeviceGetTotalEccErrors", device, kind, nvml::kSinceDriverLoad);
  };
  health[Gauge::kCorrectedEccErrors] = errors(nvml::kCorrected);
  health[Gauge::kUncorrectedEccErrors] = errors(nvml::kUncorrected);
  unsigned corrected = 0, uncorrected = 0, pending = 0, failed = 0;
  if (Call("nvmlDeviceGetRemappedRows", device, &corrected, &uncorrected, &pending, &failed) !=
      nvml::kSuccess) {
    return;
  }
  health[Gauge::kRemappedRows] = corrected + uncorrected;
  health[Gauge::kRemapPending] = pending;
  health[Gauge::kRemapFailed] = failed;
}

void ReadLinks(void* device, CardHealth& health) {
  const auto query = [&](const char* name) { return Query<unsigned>(name, device); };
  health[Gauge::kPcieGeneration] = query("nvmlDeviceGetCurrPcieLinkGeneration");
  health[Gauge::kPcieMaxGeneration] = query("nvmlDeviceGetMaxPcieLinkGeneration");
  health[Gauge::kPcieWidth] = query("nvmlDeviceGetCurrPcieLinkWidth");
  health[Gauge::kPcieMaxWidth] = query("nvmlDeviceGetMaxPcieLinkWidth");
  health[Gauge::kPcieReplays] = query("nvmlDeviceGetPcieReplayCounter");
  for (unsigned link = 0; link < nvml::kMaxNvLinks; ++link) {
    if (const auto is_up = Query<int>("nvmlDeviceGetNvLinkState", device, link))
      health[Gauge::kNvLinksUp] = health[Gauge::kNvLinksUp].value_or(0) + *is_up;
  }
}

std::optional<double> CountProcesses(void* device) {
  std::array<nvml::Process, 256> processes = {};
  unsigned count = processes.size();
  if (Call("nvmlDeviceGetComputeRunningProcesses_v3", device, &count, processes.data()) !=
      nvml::kSuccess) {
    return std::nullopt;
  }
  return count;
}

}  // namespace

std::unique_ptr<NvmlCard> NvmlCard::Open(const std::string& uuid) {
  static const bool started = Call("nvmlInit_v2") == nvml::kSuccess;
  if (!started) return nullptr;
  const std::optional<void*> device = Query<void*>("nvmlDeviceGetHandleByUUID", uuid.c_str());
  return std::unique_ptr<NvmlCard>(device ? new NvmlCard(*device, uuid) : nullptr);
}

NvmlCard::NvmlCard(void* device, const std::string& uuid)
    : device_(device),
      events_(Query<void*>("nvmlEventSetCreate").value_or(nullptr)),
      identity_({{"uuid", uuid},
                 {"serial", QueryText("nvmlDeviceGetSerial", device)},
                 {"vbios", QueryText("nvmlDeviceGetVbiosVersion", device)},
                 {"driver", QueryText("nvmlSystemGetDriverVersion")}}) {
  if (events_ != nullptr) Call("nvmlDeviceRegisterEvents", device_, nvml::kXidEvent, events_);
}

NvmlCard::~NvmlCard() {
  if (events_ != nullptr) Call("nvmlEventSetFree", events_);
}

CardHealth NvmlCard::Read() {
  CardHealth health;
  // The limit keeps a card that reports errors without pause from holding up the other gauges.
  constexpr int kMaxEvents = 64;
  for (int i = 0; i < kMaxEvents && events_ != nullptr; ++i) {
    nvml::Event event = {};
    if (Call("nvmlEventSetWait_v2", events_, &event, /*milliseconds=*/0U) != nvml::kSuccess) break;
    if (event.type == nvml::kXidEvent) health.xids.insert(event.data);
  }
  unsigned degrees = 0;
  const int result = Call("nvmlDeviceGetTemperature", device_, nvml::kDieSensor, &degrees);
  if (result == nvml::kSuccess) health[Gauge::kTemperature] = degrees;
  if (result == nvml::kGpuIsLost) health[Gauge::kLost] = 1;
  ReadPowerAndClocks(device_, health);
  ReadMemoryErrors(device_, health);
  ReadLinks(device_, health);
  health[Gauge::kProcesses] = CountProcesses(device_);
  return health;
}

}  // namespace trainmark
