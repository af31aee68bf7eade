#include "common/checkpoint/checkpoint.h"

#include <functional>
#include <map>
#include <string>
#include <utility>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/strip.h"
#include "common/base/mapped_file.h"
#include "common/base/sha256.h"
#include "common/base/status.h"
#include "common/base/status_macros.h"
#include "common/checkpoint/tensor_file.h"
#include "common/config/text_format.h"

namespace trainmark {
namespace {

constexpr std::string_view kManifestName = "manifest.textproto";
constexpr std::string_view kFolderPrefix = "step-";

absl::StatusOr<std::string> DigestOf(const Path& path) {
  TM_ASSIGN_OR_RETURN(const MappedFile file, MappedFile::Open(path));
  return Sha256().Add(file.contents()).Finish();
}

// Returns a manifest that lists this rank's shard, or none if it has nothing to store.
absl::StatusOr<Manifest> WriteShard(const State& state, const Path& folder, int rank) {
  TensorFile contents;
  for (const auto& [name, entry] : state.tensors()) {
    if (rank == 0 || entry.rows) contents.tensors[name] = entry.value;
  }
  for (const auto& [name, text] : state.texts()) contents.texts[name] = *text;
  Manifest part;
  if (contents.tensors.empty()) return part;
  Manifest::Shard& shard = *part.add_shards();
  shard.set_file(absl::StrFormat("shard-%05d.safetensors", rank));
  TM_RETURN_IF_ERROR(WriteTensorFile(contents, folder / shard.file()));
  TM_ASSIGN_OR_RETURN(*shard.mutable_sha256(), DigestOf(folder / shard.file()));
  return part;
}

absl::StatusOr<StoredState> ReadShards(const Manifest& manifest, const Path& folder) {
  if (manifest.shards().empty()) return absl::DataLossError("its manifest lists no shard");
  StoredState state;
  for (const Manifest::Shard& shard : manifest.shards()) {
    TM_ASSIGN_OR_RETURN(const std::string digest, DigestOf(folder / shard.file()));
    if (digest != shard.sha256()) {
      return absl::DataLossError(absl::StrCat(shard.file(), " does not match its checksum"));
    }
    TM_ASSIGN_OR_RETURN(const TensorFile file, ReadTensorFile(folder / shard.file()));
    state.Add(file);
  }
  return state;
}

absl::Status Damaged(const Path& folder, const absl::Status& cause) {
  return absl::DataLossError(
      absl::StrCat("the checkpoint ", folder.string(), " is damaged: ", cause.message()));
}

}  // namespace

absl::Status SaveCheckpoint(const State& state, const Position& position, const Path& parent,
                            Communicator& communicator) {
  const Path folder = parent / absl::StrFormat("%s%08d", kFolderPrefix, position.step());
  const Path aside = parent / ".partial";
  if (communicator.is_leader()) {
    TM_RETURN_IF_ERROR(RemoveRecursively(aside));
    TM_RETURN_IF_ERROR(CreateFolder(aside));
  }
  communicator.Barrier();
  TM_ASSIGN_OR_RETURN(const Manifest part, WriteShard(state, aside, communicator.shard().rank));
  Manifest manifest;
  manifest.set_format_version(kCheckpointFormatVersion);
  *manifest.mutable_position() = position;
  for (const std::string& bytes : communicator.Gather(part.SerializeAsString())) {
    ABSL_CHECK(manifest.MergeFromString(bytes));
  }
  if (communicator.is_leader()) {
    TM_RETURN_IF_ERROR(WriteFileAtomically(aside / kManifestName, ToTextProto(manifest)));
    TM_RETURN_IF_ERROR(RemoveRecursively(folder));
    TM_RETURN_IF_ERROR(Rename(aside, folder));
  }
  communicator.Barrier();
  return absl::OkStatus();
}

absl::StatusOr<Checkpoint> OpenCheckpoint(const Path& folder) {
  Manifest manifest;
  const absl::Status read = ReadTextProto(folder / kManifestName, manifest);
  if (!read.ok()) return Damaged(folder, read);
  if (manifest.format_version() > kCheckpointFormatVersion) {
    return BadInput("the checkpoint %s has format version %d; it needs a newer Trainmark",
                    folder.string(), manifest.format_version());
  }
  absl::StatusOr<StoredState> state = ReadShards(manifest, folder);
  if (!state.ok()) return Damaged(folder, state.status());
  return Checkpoint{folder, manifest.position(), *std::move(state)};
}

absl::StatusOr<std::optional<Checkpoint>> OpenNewestCheckpoint(const Path& parent,
                                                               Journal& journal) {
  if (!Exists(parent)) return std::nullopt;
  TM_ASSIGN_OR_RETURN(const auto entries, ListFolder(parent));
  std::map<int64_t, Path, std::greater<>> by_step;
  for (const Path& folder : entries) {
    const std::string name = folder.filename();
    std::string_view digits = name;
    int64_t step = 0;
    if (absl::ConsumePrefix(&digits, kFolderPrefix) && absl::SimpleAtoi(digits, &step)) {
      by_step[step] = folder;
    }
  }
  if (by_step.empty()) return std::nullopt;
  for (const auto& [step, folder] : by_step) {
    absl::StatusOr<Checkpoint> checkpoint = OpenCheckpoint(folder);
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
