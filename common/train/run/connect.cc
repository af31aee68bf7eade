#include "common/train/run/connect.h"

#include <string>
#include <vector>

#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "common/base/status.h"
#include "common/base/status_macros.h"
#include "common/distributed/collectives/agreement.h"
#include "common/train/run/presets.h"
#include "common/train/run/saved_config.h"

namespace trainmark {
namespace {

absl::Status CheckMatchesRankZero(const Config& own, const Config& rank_zero_config) {
  std::vector<std::string> changes = own.ChangesFrom(rank_zero_config, Key::OPERATIONAL);
  for (const char* local : {"run.data:", "run.preset:", "threads:", "loader."}) {
    std::erase_if(changes, [&](const std::string& change) { return change.starts_with(local); });
  }
  if (changes.empty()) return absl::OkStatus();
  return BadInput("its configuration differs from rank 0's\n  %s", absl::StrJoin(changes, "\n  "));
}

}  // namespace

std::chrono::milliseconds Timeout(const DistributedConfig& config) {
  const std::chrono::duration<double> timeout(config.timeout_seconds());
  return std::chrono::ceil<std::chrono::milliseconds>(timeout);
}

absl::StatusOr<std::unique_ptr<Communicator>> Connect(const Rendezvous& rendezvous,
                                                      torch::Device device,
                                                      const DistributedConfig& config,
                                                      Watchdog* watchdog) {
  const Backend backend = config.backend() == DistributedConfig::gloo   ? Backend::kGloo
                          : config.backend() == DistributedConfig::nccl ? Backend::kNccl
                                                                        : Backend::kAuto;
  if (backend == Backend::kNccl && !device.is_cuda()) {
    return BadInput("distributed.backend=nccl needs a GPU; on a CPU choose auto or gloo");
  }
  return std::make_unique<Communicator>(rendezvous, torch::kCPU, Timeout(config), backend,
                                        watchdog);
}

absl::StatusOr<Config> AgreeOnRequest(const Request& request, torch::Device device,
                                      Communicator& communicator) {
  Config own = request.config;
  if (communicator.shard().world_size == 1) return own;
  TM_ASSIGN_OR_RETURN(const Config rank_zero_config,
                      ParsePreset(request.definition, communicator.Broadcast(own.ToText()),
                                  "rank 0's configuration"));
  const Arguments& arguments = request.arguments;
  if (!arguments.seed) {
    RunConfig seed;
    seed.mutable_run()->set_seed(rank_zero_config.Get<RunConfig>().run().seed());
    own.Merge(seed);
  }
  const FastPathsConfig paths = rank_zero_config.Get<RunConfig>().fast_paths();
  TM_RETURN_IF_ERROR(SetQualifiedFastPaths(
      paths.qualified_on(), {paths.qualified().begin(), paths.qualified().end()}, own));
  TM_RETURN_IF_ERROR(AllOk(CheckMatchesRankZero(own, rank_zero_config), communicator));

  const std::string flags =
      absl::StrCat("--device=", c10::DeviceTypeName(device.type(), /*lower_case=*/true),
                   arguments.max_steps ? absl::StrCat(" --max_steps=", *arguments.max_steps) : "",
                   arguments.resume ? " --resume" : "", arguments.profile ? " --profile" : "");
  TM_RETURN_IF_ERROR(CheckSame("the flags", flags, communicator));
  return own;
}

}  // namespace trainmark
