#include "common/train/qualify/cache_key.h"

#include <algorithm>
#include <map>
#include <set>

#include "absl/strings/str_cat.h"
#include "common/base/files.h"
#include "common/base/machine.h"
#include "common/base/sha256.h"
#include "common/base/status_macros.h"
#include "common/config/print.h"
#include "common/device/cuda.h"
#include "common/device/device.h"
#include "torch/version.h"

namespace trainmark::qualify {
namespace {

Json SettingsOfStep(const Request& request) {
  const std::set<std::string> shared = {"accumulation_steps",
                                        "deterministic",
                                        "distributed.backend",
                                        "distributed.sharding",
                                        "distributed.sharding_group",
                                        "evaluation.samples_per_rank",
                                        "loader.threads",
                                        "precision"};
  const WorkloadDefinition& workload = request.definition;
  Json settings = {{"clips", request.config.Get<RunConfig>().has_max_gradient_norm()}};
  std::map<std::string, Key> declarations = request.config.Declarations();
  for (const Setting& setting : request.config.Settings()) {
    const std::string section = setting.key.substr(0, setting.key.find_first_of(".["));
    const bool own = workload.config->FindFieldByName(section) != nullptr && !setting.is_double &&
                     !declarations[setting.key].path();
    if (own || shared.contains(setting.key)) settings[setting.key] = setting.value;
  }
  return settings;
}

}  // namespace

std::string IdentityOfCard(torch::Device device, int local_rank) {
  return device.is_cuda() ? cuda::CardIdentity(device) : absl::StrCat(HostName(), " ", local_rank);
}

absl::StatusOr<Json> KeyOfCardAndBuild(const Request& request, torch::Device device,
                                       const std::string& card) {
  TM_ASSIGN_OR_RETURN(const std::string program, ReadFile("/proc/self/exe"));
  Json libraries = {{"LibTorch", TORCH_VERSION}};
  if (device.is_cuda()) libraries.update(cuda::LibraryVersions());
  return Json{{"workload", request.definition.name},
              {"card", DeviceName(device)},
              {"identity", card},
              {"libraries", libraries},
              {"program_sha256", Sha256().Add(program).Finish()}};
}

absl::StatusOr<Json> CacheKey(const Request& request, const TrialSpec& spec,
                              const std::string& card) {
  TM_ASSIGN_OR_RETURN(Json key, KeyOfCardAndBuild(request, spec.device, card));
  key.update({{"paths", spec.paths},
              {"trains", spec.trains},
              {"only_graph", spec.only_graph},
              {"samples", spec.samples},
              {"ranks", spec.ranks},
              {"settings", SettingsOfStep(request)}});
  return key;
}

}  // namespace trainmark::qualify
