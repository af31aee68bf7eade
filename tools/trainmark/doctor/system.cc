#include "tools/trainmark/doctor/system.h"

#include <chrono>
#include <cstdlib>
#include <filesystem>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "common/base/machine.h"
#include "common/base/process.h"
#include "common/base/status_macros.h"
#include "common/base/version.h"
#include "common/formats/json_parser.h"

namespace trainmark::cli {
namespace {

std::vector<std::string> StartErrors(const Installation& installation) {
  std::vector<absl::StatusOr<Command>> programs = {installation.WithLibTorch("gpu_tests")};
  for (const WorkloadProgram& workload : installation.workloads()) {
    programs.emplace_back(Command{{workload.program}});
  }
  std::vector<std::string> errors;
  for (absl::StatusOr<Command>& program : programs) {
    program.value().words.emplace_back("--help");
    const ProcessResult ending = RunProcess(*program, std::chrono::minutes(2)).value();
    if (ending.failure.empty()) continue;
    errors.push_back(absl::StrFormat("%s fails (%s): %s", program->words[0], ending.failure,
                                     LastOutputLine(ending)));
  }
  return errors;
}

}  // namespace

absl::StatusOr<Libraries> ProbeLibraries(const Installation& installation, bool try_gpus) {
  TM_ASSIGN_OR_RETURN(Command command, installation.WithLibTorch("libraries"));
  if (try_gpus) command.words.emplace_back("--try_gpus");
  TM_ASSIGN_OR_RETURN(const ProcessResult ending,
                      RunProcess(command, std::chrono::minutes(try_gpus ? 1 : 2)));
  const Json seen = ParseJson(LastOutputLine({.output = ending.output})).value_or(nullptr);
  if (!ending.failure.empty() || !seen.is_object()) {
    return absl::UnavailableError(absl::StrFormat("a program that links LibTorch fails (%s): %s",
                                                  ending.failure, LastOutputLine(ending)));
  }
  return Libraries{seen.at("libtorch"),   seen.at("cuda_build"),
                   seen.at("versions"),   seen.at("openmp_runtimes"),
                   seen.at("gpu_errors"), seen.value("nvrtc_error", "")};
}

System Examine(const Installation& installation, bool try_gpus) {
  std::error_code absent;
  const auto shared_memory = std::filesystem::space("/dev/shm", absent);
  System system = {
      .processor = ProcessorName(),
      .cores = UsableCores(),
      .memory_bytes = MemoryLimitBytes(),
      .shared_memory_bytes = absent ? 0 : static_cast<int64_t>(shared_memory.available),
      .driver = QueryDriver()};
  if (const char* visible = std::getenv("CUDA_VISIBLE_DEVICES")) system.visible_devices = visible;
  system.libraries = ProbeLibraries(installation, /*try_gpus=*/false);
  if (!system.libraries.ok()) return system;
  system.start_errors = StartErrors(installation);
  if (!try_gpus || system.driver.gpus.empty()) return system;
  // Try the GPUs in a second process, so that a crash there is not mistaken for a broken
  // installation.
  const absl::StatusOr<Libraries> tried = ProbeLibraries(installation, /*try_gpus=*/true);
  system.libraries->gpu_errors =
      tried.ok() ? tried->gpu_errors
                 : std::vector(system.driver.gpus.size(), std::string(tried.status().message()));
  return system;
}

Json ToJson(const System& system) {
  const Driver& driver = system.driver;
  Json json = {{"processor", system.processor},
               {"cores", system.cores},
               {"memory_bytes", system.memory_bytes},
               {"driver", nullptr},
               {"gpus", Json::array()},
               {"trainmark", VersionAndCommit()},
               {"libtorch", nullptr},
               {"libraries", Json::object()}};
  if (driver.installed) {
    json["driver"] = {{"release", driver.release.empty() ? Json() : Json(driver.release)},
                      {"cuda", CudaVersionText(driver.cuda_version)}};
  }
  for (const Gpu& gpu : driver.gpus) {
    json["gpus"].push_back({{"name", gpu.name},
                            {"architecture", absl::StrCat("sm_", gpu.capability)},
                            {"memory_bytes", gpu.memory_bytes}});
  }
  if (system.libraries.ok()) {
    json["libtorch"] = system.libraries->libtorch;
    json["libraries"] = system.libraries->versions;
  }
  return json;
}

std::string Describe(const System& system) {
  std::string text;
  const auto line = [&](std::string_view subject, std::string_view facts) {
    absl::StrAppendFormat(&text, "%-11s%s\n", subject, facts);
  };
  const Driver& driver = system.driver;
  line("processor", absl::StrFormat("%s, %d cores, %.0f GiB", system.processor, system.cores,
                                    system.memory_bytes / kGiB));
  line("driver", driver.installed ? absl::StrCat(driver.release, driver.release.empty() ? "" : ", ",
                                                 "for CUDA ", CudaVersionText(driver.cuda_version))
                                  : "none");
  for (size_t i = 0; i < driver.gpus.size(); ++i) {
    const Gpu& gpu = driver.gpus[i];
    line(absl::StrCat("GPU ", i),
         absl::StrFormat("%s, sm_%d, %.0f GiB", gpu.name, gpu.capability, gpu.memory_bytes / kGiB));
  }
  if (system.libraries.ok()) {
    line("LibTorch", system.libraries->libtorch);
    line("libraries", absl::StrJoin(system.libraries->versions, ", ", absl::PairFormatter(" ")));
  }
  return text;
}

std::string CudaVersionText(int version) {
  return absl::StrCat(version / 1000, ".", version % 1000 / 10);
}

}  // namespace trainmark::cli
