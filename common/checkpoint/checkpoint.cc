#include "common/checkpoint/checkpoint.h"

#include <functional>
#include <map>
#include <string>
#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "common/base/status.h"
#include "common/base/status_macros.h"
#include "common/checkpoint/collection.h"
#include "common/checkpoint/manifest_text.h"
#include "common/checkpoint/shard_checksums.h"
#include "common/checkpoint/shard_files.h"
#include "common/distributed/collectives/agreement.h"
#include "common/distributed/collectives/keep_alive.h"

namespace trainmark {
namespace {

absl::Status Commit(const Manifest& manifest, const Path& staging, const Path& folder) {
  TM_RETURN_IF_ERROR(WriteFileAtomically(staging / kManifestName, FormatManifest(manifest)));
  TM_RETURN_IF_ERROR(RemoveRecursively(folder));
  return Rename(staging, folder);
}

absl::Status StageAndCommit(const State& state, const Position& position, const Path& staging,
                            Communicator& communicator) {
  absl::Status status;
  if (communicator.is_leader()) {
    status = RemoveRecursively(staging);
    if (status.ok()) status = CreateFolder(staging);
  }
  TM_RETURN_IF_ERROR(AllOk(status, communicator));
  const absl::StatusOr<Manifest> part = WriteShard(state, staging, communicator.shard().rank);
  TM_RETURN_IF_ERROR(AllOk(part.status(), communicator));

  Manifest manifest;
  manifest.set_format_version(kCheckpointFormatVersion);
  manifest.set_chunk_bytes(kChecksumChunkBytes);
  *manifest.mutable_position() = position;
  for (const std::string& bytes : communicator.Gather(part->SerializeAsString())) {
    ABSL_CHECK(manifest.MergeFromString(bytes));
  }
  if (communicator.is_leader()) {
    status = Commit(manifest, staging, staging.parent_path() / CheckpointName(position.step()));
  }
  return AllOk(status, communicator);
}

absl::StatusOr<Manifest> ReadManifest(const Path& path) {
  TM_ASSIGN_OR_RETURN(const std::string text, ReadTextFile(path));
  return ParseManifest(text);
}

absl::Status Damaged(const Path& folder, const absl::Status& cause) {
  return absl::DataLossError(
      absl::StrCat("the checkpoint ", folder.string(), " is damaged: ", cause.message()));
}

absl::StatusOr<Checkpoint> OpenAndVerifyShare(const Path& folder, Shard share) {
  const absl::StatusOr<Manifest> manifest = ReadManifest(folder / kManifestName);
  if (!manifest.ok()) return Damaged(folder, manifest.status());
  if (manifest->format_version() > kCheckpointFormatVersion) {
    return BadInput("the checkpoint %s has format version %d; it needs a newer Trainmark",
                    folder.string(), manifest->format_version());
  }
  if (const absl::Status verified = VerifyShare(*manifest, folder, share); !verified.ok()) {
    return Damaged(folder, verified);
  }
  absl::StatusOr<StoredState> state = MapShards(*manifest, folder);
  if (!state.ok()) return Damaged(folder, state.status());
  return Checkpoint{folder, manifest->position(), *std::move(state)};
}

}  // namespace

absl::Status SaveCheckpoint(const State& state, const Position& position, const Path& parent,
                            Communicator& communicator) {
  const Path staging = parent / ".partial";
  const absl::Status status = StageAndCommit(state, position, staging, communicator);
  // Remove the partial checkpoint, since it may be what filled the disk.
  if (!status.ok() && communicator.is_leader()) RemoveRecursively(staging).IgnoreError();
  return status;
}

absl::StatusOr<Checkpoint> OpenCheckpoint(const Path& folder, Communicator& communicator) {
  absl::StatusOr<Checkpoint> checkpoint;
  TM_RETURN_IF_ERROR(RunWithKeepAlive(communicator, [&] {
    checkpoint = OpenAndVerifyShare(folder, communicator.shard());
    return absl::OkStatus();
  }));
  TM_RETURN_IF_ERROR(AllOk(checkpoint.status(), communicator));
  return checkpoint;
}

absl::StatusOr<std::optional<Checkpoint>> OpenNewestCheckpoint(const Path& parent, Journal& journal,
                                                               Communicator& communicator) {
  TM_ASSIGN_OR_RETURN(const auto by_step, ListCheckpoints(parent));
  const std::string steps = absl::StrJoin(
      by_step, " ", [](std::string* text, const auto& one) { absl::StrAppend(text, one.first); });
  TM_RETURN_IF_ERROR(
      CheckSame("the saved steps, which must be on a shared file system", steps, communicator));
  const Path latest = parent / kLatestLink;
  if (IsFolder(parent) && is_symlink(latest) && !Exists(latest)) {
    if (by_step.empty()) {
      return BadInput("the checkpoints in %s are gone; remove that folder to start afresh",
                      parent.string());
    }
    journal.Say(absl::StrCat("warning: the checkpoint that ", latest.string(), " names is gone"));
  }
  if (by_step.empty()) return std::nullopt;

  for (const auto& [step, folder] : by_step) {
    absl::StatusOr<Checkpoint> checkpoint = OpenCheckpoint(folder, communicator);
    if (checkpoint.ok() && checkpoint->position.step() != step) {
      checkpoint = Damaged(folder, absl::DataLossError("its manifest names another step"));
    }
    if (!absl::IsDataLoss(checkpoint.status())) return checkpoint;
    journal.Say(absl::StrCat("warning: ", checkpoint.status().message()));
  }
  return BadInput("every checkpoint in %s is damaged", parent.string());
}

bool IsCheckpoint(const Path& folder) { return Exists(folder / kManifestName); }

}  // namespace trainmark
