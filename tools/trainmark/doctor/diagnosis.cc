#include "tools/trainmark/doctor/diagnosis.h"

#include <algorithm>
#include <optional>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "common/base/status.h"

namespace trainmark::cli {
namespace {

constexpr int kCudaNeeded = 13000;

// The values of CUresult that have a remedy of their own.
constexpr int kStubLibrary = 34;
constexpr int kNoDevice = 100;
constexpr int kSystemNotReady = 802;
constexpr int kDriverMismatch = 803;
constexpr int kNoForwardCompatibility = 804;

std::string RemedyForStartError(int error) {
  switch (error) {
    case kStubLibrary:
      return "take CUDA's stubs folder off LD_LIBRARY_PATH";
    case kSystemNotReady:
      return "start nvidia-fabricmanager, in the driver's release";
    case kDriverMismatch:
      return "libcuda.so.1 and the kernel's module differ in release; reboot after an update, or "
             "take the other libcuda.so.1 off LD_LIBRARY_PATH";
    case kNoForwardCompatibility:
      return "take CUDA's compat folder off LD_LIBRARY_PATH, and update the driver";
    default:
      return "see what nvidia-smi and dmesg say, and that /dev/nvidia* can be opened";
  }
}

// Returns why no GPU can be used, or nullopt if one can. A machine that simply has no GPU gets a
// note and not a problem.
std::optional<Finding> WhyNoGpu(const System& system) {
  const Driver& driver = system.driver;
  if (!driver.installed && driver.release.empty()) {
    return Finding{false, "there is no NVIDIA driver, so no GPU can be used",
                   "for a GPU, install driver 580 or newer, or start the container with its GPUs"};
  }
  if (!driver.installed) {
    return Finding{true,
                   absl::StrCat("driver ", driver.release, " runs, but libcuda.so.1 is missing"),
                   "add its folder to LD_LIBRARY_PATH, or start the container with its GPUs"};
  }
  if (driver.start_error != 0 && driver.start_error != kNoDevice) {
    return Finding{true, absl::StrCat("the driver does not start: ", driver.start_error_name),
                   RemedyForStartError(driver.start_error)};
  }
  if (driver.gpus.empty() && system.visible_devices) {
    return Finding{
        false, absl::StrFormat("CUDA_VISIBLE_DEVICES='%s' leaves no GPU", *system.visible_devices),
        "unset it, or list GPUs that exist"};
  }
  if (driver.gpus.empty()) {
    return Finding{false, "the driver sees no GPU", "under Slurm, ask for some with --gpus"};
  }
  if (driver.cuda_version < kCudaNeeded) {
    return Finding{
        true,
        absl::StrFormat("the driver runs CUDA %s, and the programs need %s",
                        CudaVersionText(driver.cuda_version), CudaVersionText(kCudaNeeded)),
        "install driver 580 or newer, or put NVIDIA's cuda-compat on LD_LIBRARY_PATH"};
  }
  if (system.libraries.ok() && !system.libraries->cuda_build) {
    return Finding{true, "the programs were built for CPUs, and will not use the GPUs",
                   "build with --config=cuda, or use the bundle"};
  }
  return std::nullopt;
}

std::vector<Finding> DiagnoseGpus(const System& system) {
  std::vector<Finding> findings;
  const std::vector<Gpu>& gpus = system.driver.gpus;
  for (size_t i = 0; i < gpus.size(); ++i) {
    const Gpu& gpu = gpus[i];
    if (gpu.capability < 80) {
      findings.push_back({false, absl::StrFormat("GPU %d has no bf16", i), "set precision=fp16"});
    }
    if (gpu.name != gpus[0].name) {
      findings.push_back({false, absl::StrFormat("GPU %d is another model than GPU 0", i),
                          "every rank waits for the slowest; choose with CUDA_VISIBLE_DEVICES"});
    }
    if (!system.libraries.ok()) continue;
    const std::vector<std::string>& errors = system.libraries->gpu_errors;
    const std::string error = i < errors.size() ? errors[i] : "LibTorch does not see it";
    if (error.empty()) continue;
    findings.push_back(
        {true, absl::StrFormat("GPU %d cannot compute: %s", i, error),
         absl::StrContains(error, "no kernel image")
             ? absl::StrCat("build with --config=cuda --//third_party:cuda_architectures=",
                            gpu.capability)
             : "see whether nvidia-smi shows errors, or another process that holds the card"});
  }
  if (gpus.size() > 1 && system.shared_memory_bytes < (1 << 30)) {
    findings.push_back({false,
                        absl::StrFormat("/dev/shm has %d MiB free, and NCCL may need more",
                                        system.shared_memory_bytes >> 20),
                        "start the container with --shm-size=1g"});
  }
  return findings;
}

std::optional<Finding> DiagnoseLibraries(const absl::StatusOr<Libraries>& libraries) {
  if (IsBadInput(libraries.status())) {
    // The message of a bad input ends with its remedy, after the last semicolon.
    std::vector<std::string> parts = absl::StrSplit(libraries.status().message(), "; ");
    return Finding{true, absl::StrJoin(parts.begin(), parts.end() - 1, "; "), parts.back()};
  }
  if (!libraries.ok()) {
    return Finding{true, std::string(libraries.status().message()),
                   "if PyTorch's nvidia packages are not beside it, add their lib folders to "
                   "LD_LIBRARY_PATH; if a file of the bundle is missing, unpack it again"};
  }
  if (libraries->openmp_runtimes.size() < 2) return std::nullopt;
  return Finding{true,
                 absl::StrCat("two OpenMP runtimes load, whose threads compete: ",
                              absl::StrJoin(libraries->openmp_runtimes, " and ")),
                 "take the one that is not LibTorch's off LD_PRELOAD"};
}

}  // namespace

std::vector<Finding> Diagnose(const System& system, std::string_view device) {
  std::vector<Finding> findings;
  if (const std::optional<Finding> finding = DiagnoseLibraries(system.libraries)) {
    findings.push_back(*finding);
  }
  if (system.libraries.ok() && !system.libraries->nvrtc_error.empty()) {
    findings.push_back(
        {true,
         "NVRTC cannot compile, and some of LibTorch's GPU operators need it: " +
             system.libraries->nvrtc_error,
         "add the folder with libnvrtc.so and libnvrtc-builtins.so to LD_LIBRARY_PATH"});
  }
  for (const std::string& error : system.start_errors) {
    findings.push_back({true, error, "unpack the bundle again"});
  }
  if (device == "cpu") return findings;
  if (std::optional<Finding> finding = WhyNoGpu(system)) {
    finding->problem |= device == "cuda";
    findings.push_back(*finding);
  } else {
    std::ranges::copy(DiagnoseGpus(system), std::back_inserter(findings));
  }
  return findings;
}

bool HasProblem(std::span<const Finding> findings) {
  return std::ranges::any_of(findings, &Finding::problem);
}

Json ToJson(std::span<const Finding> findings) {
  Json json = Json::array();
  for (const auto& [problem, what, remedy] : findings) {
    json.push_back({{"severity", problem ? "problem" : "note"}, {"what", what}, {"mend", remedy}});
  }
  return json;
}

std::string Describe(std::span<const Finding> findings) {
  std::string text;
  for (const auto& [problem, what, remedy] : findings) {
    absl::StrAppendFormat(&text, "%-11s%s\n%11s%s\n", problem ? "PROBLEM" : "note", what, "-> ",
                          remedy);
  }
  return text;
}

}  // namespace trainmark::cli
