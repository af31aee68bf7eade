#include "common/train/mirroring.h"

#include <utility>

#include "absl/strings/match.h"
#include "common/base/exceptions.h"
#include "common/base/machine.h"
#include "common/base/secrets.h"
#include "common/base/status.h"
#include "common/base/status_macros.h"
#include "common/checkpoint/weights.h"
#include "common/distributed/patience.h"
#include "common/distributed/watchdog.h"
#include "common/train/presets.h"
#include "common/train/run_folder.h"
#include "common/train/saved_config.h"

namespace trainmark {
namespace {

bool HoldsThisRun(const Mirror& mirror, const Request& request) {
  const absl::StatusOr<std::string> text = mirror.Read(kConfigFile);
  const absl::StatusOr<Config> config = ParsePreset(request.definition, text.value_or(""), "");
  return text.ok() && config.ok() && request.config.ChangesFrom(*config, Key::TUNABLE).empty();
}

absl::Status Check(const Mirror& mirror, const Job& job) {
  if (!IsRemote(mirror.destination()) && IsWithin(mirror.destination(), job.run_folder())) {
    return BadInput("the copy would lie in the run folder, at %s", mirror.destination());
  }
  TM_ASSIGN_OR_RETURN(const std::optional<Config> earlier,
                      ConfigOfRun(job.request().definition, job.run_folder()));
  const absl::StatusOr<bool> empty = mirror.Create();
  if (!empty.ok()) {
    // A requeued job is not lost for a remote that is down for a while.
    const bool used_before =
        earlier && earlier->Get<RunConfig>().logging().mirror() == job.config().logging().mirror();
    return used_before ? absl::OkStatus() : BadInput("%s", empty.status().message());
  }
  if (*empty || (earlier && HoldsThisRun(mirror, job.request()))) return absl::OkStatus();
  return BadInput("%s is not empty, and is no copy of this run; choose another mirror",
                  mirror.destination());
}

}  // namespace

absl::StatusOr<std::unique_ptr<Mirroring>> Mirroring::Start(Job& job) {
  const LoggingConfig& config = job.config().logging();
  if (config.mirror().empty()) return nullptr;
  if (absl::StrContains(job.request().arguments.mirror, kHidden)) {
    job.journal().Say(
        "warning: the logs are not mirrored, since credentials are never stored; give "
        "logging.mirror again");
    return nullptr;
  }
  Mirror mirror(job.run_folder(), job.request().arguments.mirror, std::string(kCheckpointsFolder));
  const bool leader = job.communicator().is_leader();
  TM_RETURN_IF_ERROR(Patiently(job.side(), [&] {
    return leader ? At("logging.mirror", Check(mirror, job)) : absl::OkStatus();
  }));
  if (!leader) return nullptr;
  job.journal().Say("logs are mirrored to " + mirror.destination());
  return std::make_unique<Mirroring>(std::move(mirror), job);
}

Mirroring::Mirroring(Mirror mirror, const Job& job)
    : mirror_(std::move(mirror)), job_(job), updated_ms_(NowMilliseconds()) {
  updater_.emplace(std::chrono::milliseconds(100), [this] { UpdateIfDue(); });
}

Mirroring::~Mirroring() {
  updater_.reset();
  failing_ = false;  // The last failure is told in any case.
  Update();
}

// A job that has failed may never get to the destructor.
void Mirroring::UpdateIfDue() {
  Watchdog* watchdog = job_.communicator().watchdog();
  const bool failed = watchdog != nullptr && watchdog->ended();
  if (failed || NowMilliseconds() - updated_ms_ >= 1000 * job_.config().logging().mirror_seconds())
    Update();
}

void Mirroring::Update() {
  const absl::Status status = CatchExceptions([&] { return mirror_.Update(); });
  updated_ms_ = NowMilliseconds();
  if (std::exchange(failing_, !status.ok()) == !status.ok()) return;
  job_.journal().Say(status.ok()
                         ? "the mirror is up to date again"
                         : absl::StrCat("warning: the mirror is out of date: ", status.message()));
}

}  // namespace trainmark
