#include "common/train/hooks/mirroring.h"

#include <utility>

#include "absl/strings/match.h"
#include "common/base/exceptions.h"
#include "common/base/files.h"
#include "common/base/machine.h"
#include "common/base/secrets.h"
#include "common/base/status.h"
#include "common/base/status_macros.h"
#include "common/checkpoint/weights.h"
#include "common/distributed/collectives/keep_alive.h"
#include "common/distributed/watchdog/watchdog.h"
#include "common/train/run/presets.h"
#include "common/train/run/run_folder.h"
#include "common/train/run/saved_config.h"

namespace trainmark {
namespace {

bool HoldsThisRun(const Mirror& mirror, const Request& request) {
  const absl::StatusOr<std::string> text = mirror.Read(kConfigFile);
  const absl::StatusOr<Config> config = ParsePreset(request.definition, text.value_or(""), "");
  return text.ok() && config.ok() && request.config.ChangesFrom(*config, Key::TUNABLE).empty();
}

absl::Status CheckMirror(const Mirror& mirror, const Request& request, const Path& run_folder) {
  if (!IsRemote(mirror.destination()) && IsWithin(mirror.destination(), run_folder)) {
    return BadInput("the copy would lie in the run folder, at %s", mirror.destination());
  }
  TM_ASSIGN_OR_RETURN(const std::optional<Config> earlier,
                      ConfigOfRun(request.definition, run_folder));
  const absl::StatusOr<bool> empty = mirror.Create();
  if (!empty.ok()) {
    // A requeued job should not fail because its remote is temporarily down.
    const bool used_before = earlier && earlier->Get<RunConfig>().logging().mirror() ==
                                            request.config.Text("logging.mirror");
    return used_before ? absl::OkStatus() : BadInput("%s", empty.status().message());
  }
  if (*empty || (earlier && HoldsThisRun(mirror, request))) return absl::OkStatus();
  return BadInput("%s is not empty, and is no copy of this run; choose another mirror",
                  mirror.destination());
}

}  // namespace

absl::StatusOr<std::unique_ptr<Mirroring>> Mirroring::Start(const Request& request,
                                                            const Runtime& runtime,
                                                            const Path& run_folder) {
  const LoggingConfig& config = runtime.config.logging();
  if (config.mirror().empty()) return nullptr;
  if (absl::StrContains(request.arguments.mirror, kHidden)) {
    runtime.journal.Say(
        "warning: the logs are not mirrored, since credentials are never stored; give "
        "logging.mirror again");
    return nullptr;
  }
  Mirror mirror(run_folder, request.arguments.mirror, std::string(kCheckpointsFolder));
  const bool leader = runtime.communicator.is_leader();
  TM_RETURN_IF_ERROR(RunWithKeepAlive(*runtime.side_communicator, [&] {
    return leader ? At("logging.mirror", CheckMirror(mirror, request, run_folder))
                  : absl::OkStatus();
  }));
  if (!leader) return nullptr;
  runtime.journal.Say("logs are mirrored to " + mirror.destination());
  return std::make_unique<Mirroring>(std::move(mirror), runtime);
}

Mirroring::Mirroring(Mirror mirror, const Runtime& runtime)
    : mirror_(std::move(mirror)), runtime_(runtime), updated_ms_(NowMilliseconds()) {
  updater_.emplace(std::chrono::milliseconds(100), [this] { UpdateIfDue(); });
}

Mirroring::~Mirroring() {
  updater_.reset();
  failing_ = false;  // Makes Update report a final failure even if it reported one before.
  Update();
}

// A failed job may never reach the destructor, so a failure triggers an update too.
void Mirroring::UpdateIfDue() {
  Watchdog* watchdog = runtime_.communicator.watchdog();
  const bool failed = watchdog != nullptr && watchdog->ended();
  if (failed ||
      NowMilliseconds() - updated_ms_ >= 1000 * runtime_.config.logging().mirror_seconds())
    Update();
}

void Mirroring::Update() {
  const absl::Status status = CatchExceptions([&] { return mirror_.Update(); });
  updated_ms_ = NowMilliseconds();
  if (std::exchange(failing_, !status.ok()) == !status.ok()) return;
  runtime_.journal.Say(
      status.ok() ? "the mirror is up to date again"
                  : absl::StrCat("warning: the mirror is out of date: ", status.message()));
}

}  // namespace trainmark
