#include "common/train/probe/checkpoint_timing.h"

#include <fcntl.h>

#include "absl/status/statusor.h"
#include "common/base/status.h"
#include "common/base/status_macros.h"
#include "common/checkpoint/checkpoint.h"
#include "common/checkpoint/collection.h"
#include "common/device/device.h"
#include "common/distributed/collectives/agreement.h"
#include "common/distributed/collectives/keep_alive.h"
#include "common/formats/run_files.h"

namespace trainmark {
namespace {

// Without this, restoring would time this host's memory and not the storage.
void DropFromPageCache(const Path& folder) {
  for (const auto& entry :
       ListFolder(folder).value_or(std::vector<std::filesystem::directory_entry>())) {
    if (const absl::StatusOr<File> file = File::OpenForReading(entry.path()); file.ok())
      posix_fadvise(file->descriptor(), 0, 0, POSIX_FADV_DONTNEED);
  }
}

absl::StatusOr<Json> SaveAndRestore(const State& state, const Path& parent, torch::Device device,
                                    Communicator& ranks) {
  Position position;
  position.set_step(1);
  const Path folder = parent / CheckpointName(position.step());
  absl::Status status;
  const double save_seconds =
      MeasureSeconds(device, [&] { status = SaveCheckpoint(state, position, parent, ranks); });
  TM_RETURN_IF_ERROR(status);
  DropFromPageCache(folder);
  const double restore_seconds = MeasureSeconds(device, [&] {
    const absl::StatusOr<Checkpoint> saved = OpenCheckpoint(folder, ranks);
    status = RunWithKeepAlive(
        ranks, [&] { return saved.ok() ? saved->state.Restore(state) : saved.status(); });
  });
  TM_RETURN_IF_ERROR(status);
  return Json{{"bytes", state.TotalBytes()},
              {"ranks", ranks.shard().world_size},
              {"save_seconds", save_seconds},
              {"restore_seconds", restore_seconds}};
}

absl::StatusOr<Json> SaveAndRestoreOnRankZero(const Runtime& runtime, const State& state,
                                              const Path& parent) {
  Json timing;
  TM_RETURN_IF_ERROR(RunWithKeepAlive(*runtime.side_communicator, [&]() -> absl::Status {
    if (!runtime.communicator.is_leader()) return absl::OkStatus();
    MakeCurrent(runtime.device);
    State own;
    for (const auto& [name, entry] : state.tensors()) own.Add(name, entry.value);
    Communicator alone;
    TM_ASSIGN_OR_RETURN(timing, SaveAndRestore(own, parent, runtime.device, alone));
    return absl::OkStatus();
  }));
  return timing;
}

absl::StatusOr<Json> TimeInNewFolder(const Runtime& runtime, const State& state,
                                     const Path& folder) {
  Communicator& all = runtime.communicator;
  const auto create = [&] {
    return Exists(folder) ? BadInput("%s exists", folder.string()) : CreateFolder(folder);
  };
  TM_RETURN_IF_ERROR(AllOk(all.is_leader() ? create() : absl::OkStatus(), all));
  const bool is_shared = all.Max({!IsFolder(folder)})[0] == 0;
  absl::StatusOr<Json> timing =
      is_shared ? SaveAndRestore(state, folder, runtime.device, *runtime.side_communicator)
                : SaveAndRestoreOnRankZero(runtime, state, folder);
  TM_RETURN_IF_ERROR(AllOk(all.is_leader() ? RemoveRecursively(folder) : absl::OkStatus(), all));
  return timing;
}

}  // namespace

Json TimeCheckpoint(const Runtime& runtime, const State& state, const Path& out) {
  const Activity::Span span(runtime.communicator.activity(), "saving", Activity::kOpenEnded);
  const Path folder = Path(runtime.communicator.Broadcast(out.string())) / kTimedCheckpointFolder;
  const absl::StatusOr<Json> timing = TimeInNewFolder(runtime, state, folder);
  return timing.value_or(Json{{"error", timing.status().message()}});
}

}  // namespace trainmark
