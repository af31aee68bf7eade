#include "common/checkpoint/weights.h"

#include <cmath>
#include <optional>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "common/base/sha256.h"
#include "common/base/status.h"
#include "common/base/status_macros.h"
#include "common/checkpoint/checkpoint.h"
#include "common/checkpoint/tensor_file.h"

namespace trainmark {

absl::StatusOr<StoredState> OpenWeights(const Path& path, Journal& journal) {
  if (!IsFolder(path)) {
    TM_ASSIGN_OR_RETURN(const TensorFile file, ReadTensorFile(path));
    StoredState stored;
    stored.Add(file);
    return stored;
  }
  if (IsCheckpoint(path)) {
    const absl::StatusOr<Checkpoint> checkpoint = OpenCheckpoint(path);
    if (!checkpoint.ok()) return BadInput("%s", checkpoint.status().message());
    return checkpoint->state.Below(kModelPrefix);
  }
  const Path parent = Exists(path / kCheckpointsFolder) ? path / kCheckpointsFolder : path;
  TM_ASSIGN_OR_RETURN(const std::optional<Checkpoint> newest,
                      OpenNewestCheckpoint(parent, journal));
  if (!newest) {
    return BadInput("%s holds no checkpoint; --weights takes a run folder or a safetensors file",
                    path.string());
  }
  return newest->state.Below(kModelPrefix);
}

absl::Status LoadWeights(const Path& path, const State& weights, Journal& journal) {
  TM_ASSIGN_OR_RETURN(StoredState stored, OpenWeights(path, journal));
  for (const auto& [name, entry] : weights.tensors()) {
    if (name.ends_with(".num_batches_tracked") && !stored.contains(name)) {
      stored.Add({.tensors = {{name, torch::zeros_like(entry.value)}}});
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
    const torch::Tensor on_host = entry.value.cpu().contiguous();
    RawTensor raw = ToRaw(on_host);
    if (entry.rows) raw.shape[0] = entry.rows->total;
    digest.Add(absl::StrCat(name, " ", raw.dtype, " ", absl::StrJoin(raw.shape, ","), "\n"));
    if (!entry.rows) digest.Add(raw.bytes);
    for (int rank = 0; entry.rows && rank < communicator.shard().world_size; ++rank) {
      digest.Add(communicator.Broadcast(std::string(raw.bytes), rank));
    }
  }
  return communicator.Broadcast(digest.Finish());
}

}  // namespace trainmark
