#include "common/checkpoint/weights.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <optional>
#include <span>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "common/base/sha256.h"
#include "common/base/status.h"
#include "common/base/status_macros.h"
#include "common/checkpoint/checkpoint.h"
#include "common/checkpoint/published_files.h"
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

absl::StatusOr<StoredState> OpenFiles(std::span<const Path> paths, Journal& journal,
                                      std::string_view entry) {
  TensorFile whole = {.is_mapped = true};
  for (const Path& path : paths) {
    TM_ASSIGN_OR_RETURN(TensorFile file, IsTorchFile(path) ? ReadTorchFile(path, journal, entry)
                                                           : ReadTensorFile(path));
    whole.is_mapped &= file.is_mapped;
    whole.tensors.merge(file.tensors);
    whole.texts.merge(file.texts);
    if (file.tensors.empty()) continue;
    return BadInput("%s has %s, which another shard has too", path.string(),
                    file.tensors.begin()->first);
  }
  const absl::StatusOr<TensorFile> plain = WithoutWrappers(std::move(whole));
  TM_RETURN_IF_ERROR(At(paths[0].string(), plain.status()));
  StoredState stored;
  stored.Add(*plain);
  return stored;
}

bool StartsWithAnyOf(const std::string& name, const std::vector<std::string>& prefixes) {
  return std::ranges::any_of(prefixes,
                             [&](const std::string& prefix) { return name.starts_with(prefix); });
}

// Puts the head's initial values in place of the stored ones, if the rules call for a new head.
void KeepInitialHead(const State& weights, StoredState& stored, Journal& journal) {
  const LoadRules& rules = weights.load_rules();
  TensorFile head;
  bool fits = true;
  for (const auto& [name, wanted] : weights.tensors()) {
    if (!StartsWithAnyOf(name, rules.head)) continue;
    head.tensors[name] = wanted.value;
    fits &= stored.ShapeOf(name) == wanted.value.sizes().vec();
  }
  if (fits && !rules.always_new_head) return;
  for (const auto& [name, value] : head.tensors) stored.Remove(name);
  stored.Add(head);
  journal.Say(absl::StrCat(
      "note: the head starts anew",
      rules.always_new_head ? "" : ", since the weights have none for this number of classes"));
}

}  // namespace

absl::StatusOr<StoredState> OpenWeights(const Path& path, Journal& journal, std::string_view entry,
                                        Communicator* communicator) {
  Communicator alone;
  Communicator& ranks = communicator != nullptr ? *communicator : alone;
  if (IsFolder(path) && IsCheckpoint(path)) {
    const absl::StatusOr<Checkpoint> checkpoint = OpenCheckpoint(path, ranks);
    if (!checkpoint.ok()) return BadInput("%s", checkpoint.status().message());
    return checkpoint->state.UnderPrefix(kModelPrefix);
  }
  // A run folder may also hold files that were exported from earlier steps.
  const bool is_run = Exists(path / kCheckpointsFolder);
  TM_ASSIGN_OR_RETURN(const std::vector<Path> files,
                      is_run ? std::vector<Path>() : FindWeightFiles(path));
  if (!files.empty()) return OpenFiles(files, journal, entry);
  TM_ASSIGN_OR_RETURN(
      const std::optional<Checkpoint> newest,
      OpenNewestCheckpoint(is_run ? path / kCheckpointsFolder : path, journal, ranks));
  if (!newest) {
    return BadInput(
        "%s holds no checkpoint; --weights takes a run folder, a Hugging Face folder, safetensors "
        "or .pth",
        path.string());
  }
  return newest->state.UnderPrefix(kModelPrefix);
}

absl::StatusOr<StoredState> WithModelNames(StoredState stored, const Renaming& rename,
                                           absl::FunctionRef<bool(const std::string&)> is_known,
                                           Journal& journal) {
  constexpr int kMaxPrefixParts = 8;
  const std::vector<std::string> names = stored.Names();
  std::map<std::string, int64_t> matches = {{"", 0}};
  for (const std::string& name : names) {
    for (size_t start = 0, parts = 0; parts <= kMaxPrefixParts && (parts == 0 || start > 0);
         ++parts) {
      const std::string rest = name.substr(start);
      if (is_known(rename ? rename(rest) : rest)) ++matches[name.substr(0, start)];
      start = name.find('.', start) + 1;
    }
  }
  const auto& [prefix, count] =
      *std::ranges::max_element(matches, {}, [](const auto& entry) { return entry.second; });
  // A few chance matches are left as they are, so that the error shows the file's own names.
  if (!prefix.empty() && 10 * count > std::ssize(names)) {
    for (const auto& [other, other_count] : matches) {
      if (other == prefix || other_count < count) continue;
      return BadInput(
          "it holds one model below '%s' and one below '%s'; save the one that is meant by itself",
          prefix, other);
    }
    TensorFile texts = {.texts = stored.texts()};
    stored = stored.UnderPrefix(prefix);
    stored.Add(texts);
    journal.Say(absl::StrFormat("the weights are the %d of %d tensors whose names start with '%s'",
                                stored.Names().size(), names.size(), prefix));
  }
  if (rename) stored.Rename(rename);
  return stored;
}

absl::Status LoadWeights(const Path& path, const State& weights, Journal& journal,
                         const LoadOptions& options) {
  TM_ASSIGN_OR_RETURN(StoredState stored,
                      OpenWeights(path, journal, options.entry, options.communicator));
  const auto is_wanted = [&](const std::string& name) { return weights.tensors().contains(name); };
  absl::StatusOr<StoredState> named =
      WithModelNames(std::move(stored), weights.load_rules().rename, is_wanted, journal);
  TM_RETURN_IF_ERROR(At(path.string(), named.status()));
  stored = *std::move(named);
  if (weights.load_rules().adjust) weights.load_rules().adjust(stored);
  if (options.for_training) KeepInitialHead(weights, stored, journal);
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
    digest.Add(absl::StrCat(name, " ", TypeName(rows.scalar_type()), " ", absl::StrJoin(shape, ","),
                            "\n"));
    // The rows are hashed in chunks, since an embedding table may fill most of a rank's memory.
    constexpr int64_t kPartValues = 1 << 23;
    const int64_t part_rows =
        1 + kPartValues / std::max<int64_t>(c10::multiply_integers(rows.sizes().slice(1)), 1);
    const auto part_at = [&](int64_t first) {
      return std::string(ToRaw(rows.slice(0, first, first + part_rows).cpu().contiguous()).bytes);
    };
    for (int rank = 0; rank < (entry.rows ? communicator.shard().world_size : 1); ++rank) {
      const bool sends = rank == communicator.shard().rank && entry.IsSavedBy(rank);
      for (int64_t first = 0;; first += part_rows) {
        std::string part = sends ? part_at(first) : "";
        if (entry.rows) part = communicator.Broadcast(std::move(part), rank);
        if (part.empty()) break;
        if (communicator.is_leader()) digest.Add(part);
      }
    }
  }
  return communicator.Broadcast(digest.Finish());
}

}  // namespace trainmark
