#include "common/train/mirroring.h"

#include <utility>

#include "common/base/exceptions.h"
#include "common/base/status.h"
#include "common/base/status_macros.h"
#include "common/checkpoint/weights.h"
#include "common/distributed/patience.h"
#include "common/train/run_folder.h"

namespace trainmark {
namespace {

absl::Status Check(const Mirror& mirror, const Path& run_folder) {
  if (!IsRemote(mirror.destination()) && IsWithin(mirror.destination(), run_folder)) {
    return BadInput("the copy would lie in the run folder, at %s", mirror.destination());
  }
  if (Exists(run_folder / kConfigFile)) return absl::OkStatus();
  const absl::StatusOr<bool> empty = mirror.Create();
  if (!empty.ok()) return BadInput("%s", empty.status().message());
  if (*empty) return absl::OkStatus();
  return BadInput("%s is not empty; choose another mirror or --out", mirror.destination());
}

}  // namespace

absl::StatusOr<std::unique_ptr<Mirroring>> Mirroring::Start(Job& job) {
  const LoggingConfig& config = job.config().logging();
  if (config.mirror().empty()) return nullptr;
  Mirror mirror(job.run_folder(), config.mirror(), std::string(kCheckpointsFolder));
  const bool leader = job.communicator().is_leader();
  TM_RETURN_IF_ERROR(Patiently(job.side(), [&] {
    return leader ? At("logging.mirror", Check(mirror, job.run_folder())) : absl::OkStatus();
  }));
  if (!leader) return nullptr;
  job.journal().Say("logs are mirrored to " + mirror.destination());
  return std::make_unique<Mirroring>(std::move(mirror), config.mirror_seconds(), job.journal());
}

Mirroring::Mirroring(Mirror mirror, double interval_seconds, Journal& journal)
    : mirror_(std::move(mirror)), journal_(journal) {
  updater_.emplace(std::chrono::duration<double>(interval_seconds), [this] { Update(); });
}

Mirroring::~Mirroring() {
  updater_.reset();
  failing_ = false;  // The last failure is told in any case.
  Update();
}

void Mirroring::Update() {
  const absl::Status status = CatchExceptions([&] { return mirror_.Update(); });
  if (std::exchange(failing_, !status.ok()) == !status.ok()) return;
  journal_.Say(status.ok()
                   ? "the mirror is up to date again"
                   : absl::StrCat("warning: the mirror is out of date: ", status.message()));
}

}  // namespace trainmark
