#include "common/checkpoint/weights.h"

#include <algorithm>
#include <cmath>
#include <optional>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "common/base/sha256.h"
#include "common/base/status.h"
#include "common/base/status_macros.h"
#include "common/checkpoint/checkpoint.h"
#include "common/checkpoint/tensor_file.h"
#include "common/checkpoint/torch_file.h"

namespace trainmark {

namespace {

// Removes the parts that torch.compile and DistributedDataParallel add to parameter names.
absl::StatusOr<TensorFile> WithoutWrappers(TensorFile file) {
  constexpr std::string_view kParallel = "module.";
  std::vector<std::pair<std::string, torch::Tensor>> named;
  for (const auto& [name, tensor] : std::exchange(file.tensors, {})) {
    named.emplace_back(absl::StrReplaceAll(name, {{"_orig_mod.", ""}}), tensor);
  }
  const auto wrapped = [&](const auto& entry) { return entry.first.starts_with(kParallel); };
  while (!named.empty() && std::ranges::all_of(named, wrapped)) {
    for (auto& [name, tensor] : named) name.erase(0, kParallel.size());
  }
  for (const auto& [name, tensor] : named) {
    if (!file.tensors.emplace(name, tensor).second) return BadInput("it has %s twice", name);
  }
  return file;
}

absl::StatusOr<StoredState> OpenFile(const Path& path, Journal& journal, std::string_view entry) {
  TM_ASSIGN_OR_RETURN(TensorFile file, IsTorchFile(path) ? ReadTorchFile(path, journal, entry)
                                                         : ReadTensorFile(path));
  const absl::StatusOr<TensorFile> plain = WithoutWrappers(std::move(file));
  TM_RETURN_IF_ERROR(At(path.string(), plain.status()));
  StoredState stored;
  stored.Add(*plain);
  return stored;
}

}  // namespace

absl::StatusOr<StoredState> OpenWeights(const Path& path, Journal& journal,
                                        std::string_view entry) {
  if (!IsFolder(path)) return OpenFile(path, journal, entry);
  if (IsCheckpoint(path)) {
    const absl::StatusOr<Checkpoint> checkpoint = OpenCheckpoint(path);
    if (!checkpoint.ok()) return BadInput("%s", checkpoint.status().message());
    return checkpoint->state.UnderPrefix(kModelPrefix);
  }
  const Path parent = Exists(path / kCheckpointsFolder) ? path / kCheckpointsFolder : path;
  TM_ASSIGN_OR_RETURN(const std::optional<Checkpoint> newest,
                      OpenNewestCheckpoint(parent, journal));
  if (!newest) {
    return BadInput("%s holds no checkpoint; --weights takes a run folder, safetensors or .pth",
                    path.string());
  }
  return newest->state.UnderPrefix(kModelPrefix);
}

absl::Status LoadWeights(const Path& path, const State& weights, Journal& journal,
                         std::string_view entry) {
  TM_ASSIGN_OR_RETURN(StoredState stored, OpenWeights(path, journal, entry));
  for (const auto& [alias, name] : weights.aliases()) stored.Rename(alias, name);
  for (const auto& [name, wanted] : weights.tensors()) {
    if (name.ends_with(".num_batches_tracked") && !stored.contains(name)) {
      stored.Add({.tensors = {{name, torch::zeros_like(wanted.value)}}});
    }
  }
  return At(path.string(), stored.Restore(weights));
}

std::optional<std::string> FindNonFinite(const State& weights, Communicator& communicator) {
  std::vector<torch::Tensor> own_sums;
  for (const auto& [name, entry] : weights.tensors())
    own_sums.push_back(entry.value.sum(torch::kFloat));
  const torch::Tensor sums = torch::stack(own_sums).cpu();
  communicator.Sum(sums);
  const auto* sum = sums.const_data_ptr<float>();
  for (const auto& [name, entry] : weights.tensors()) {
    if (!std::isfinite(*sum++)) return name;
  }
  return std::nullopt;
}

std::string DigestWeights(const State& weights, Communicator& communicator) {
  Sha256 digest;
  for (const auto& [name, entry] : weights.tensors()) {
    const torch::Tensor rows = torch::atleast_1d(entry.value);
    std::vector<int64_t> shape = entry.value.sizes().vec();
    if (entry.rows) shape[0] = entry.rows->total;
    digest.Add(absl::StrCat(name, " ", ToRaw(torch::empty(0, rows.dtype())).dtype, " ",
                            absl::StrJoin(shape, ","), "\n"));
    // The rows are hashed in chunks, since an embedding table may fill most of a rank's memory.
    constexpr int64_t kPartRows = 1 << 16;
    const auto part_at = [&](int64_t first) {
      return std::string(ToRaw(rows.slice(0, first, first + kPartRows).cpu().contiguous()).bytes);
    };
    for (int rank = 0; rank < (entry.rows ? communicator.shard().world_size : 1); ++rank) {
      for (int64_t first = 0;; first += kPartRows) {
        std::string part = rank == communicator.shard().rank ? part_at(first) : "";
        if (entry.rows) part = communicator.Broadcast(std::move(part), rank);
        if (part.empty()) break;
        digest.Add(part);
      }
    }
  }
  return communicator.Broadcast(digest.Finish());
}

}  // namespace trainmark
