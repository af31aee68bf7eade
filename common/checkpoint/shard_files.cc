#include "common/checkpoint/shard_files.h"

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <utility>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_split.h"
#include "common/base/status_macros.h"
#include "common/checkpoint/shard_checksums.h"
#include "common/checkpoint/tensor_file.h"

namespace trainmark {
namespace {

constexpr std::string_view kRowsPrefix = "rows:";

// Collects the slices of sharded tensors from the shards, in any order.
class SliceCollector {
 public:
  // Moves the slices and their metadata out of `file`.
  absl::Status TakeFrom(TensorFile& file) {
    for (auto text = file.texts.begin(); text != file.texts.end();) {
      if (!text->first.starts_with(kRowsPrefix)) {
        ++text;
        continue;
      }
      const std::string name = text->first.substr(kRowsPrefix.size());
      const std::pair<std::string_view, std::string_view> numbers =
          absl::StrSplit(text->second, '/');
      const auto slice = file.tensors.extract(name);
      int64_t first = 0;
      if (!slice || slice.mapped().dim() == 0 || !absl::SimpleAtoi(numbers.first, &first) ||
          !absl::SimpleAtoi(numbers.second, &tensors_[name].total_rows)) {
        return absl::DataLossError(
            absl::StrCat("the place of a slice of ", name, " is unreadable"));
      }
      tensors_[name].slices.emplace(first, slice.mapped());
      text = file.texts.erase(text);
    }
    return absl::OkStatus();
  }

  absl::Status AddTo(StoredState& state) const {
    for (const auto& [name, tensor] : tensors_) {
      int64_t rows = 0;
      bool fits = true;
      for (const auto& [first, slice] : tensor.slices) {
        fits &= first == rows;
        rows += slice.size(0);
        state.Add({.tensors = {{name, slice}}, .is_mapped = true});
      }
      if (fits && rows == tensor.total_rows) continue;
      return absl::DataLossError(
          absl::StrFormat("the slices of %s do not make up its %d rows", name, tensor.total_rows));
    }
    return absl::OkStatus();
  }

 private:
  struct SlicedTensor {
    int64_t total_rows = 0;
    std::multimap<int64_t, torch::Tensor> slices;  // By first row.
  };

  std::map<std::string, SlicedTensor> tensors_;
};

}  // namespace

absl::StatusOr<Manifest> WriteShard(const State& state, const Path& folder, int rank) {
  TensorFile contents;
  for (const auto& [name, entry] : state.tensors()) {
    if (!entry.IsSavedBy(rank)) continue;
    if (entry.rows) {
      // An empty slice is left out, unless the whole tensor is empty.
      if (entry.value.size(0) == 0 && (entry.rows->total > 0 || rank > 0)) continue;
      contents.texts[absl::StrCat(kRowsPrefix, name)] =
          absl::StrCat(entry.rows->first, "/", entry.rows->total);
    }
    contents.tensors[name] = entry.value;
  }
  if (rank == 0) {
    for (const auto& [name, text] : state.texts()) contents.texts[name] = *text;
  }
  Manifest part;
  if (contents.tensors.empty() && rank > 0) return part;
  Manifest::Shard& shard = *part.add_shards();
  shard.set_file(absl::StrFormat("shard-%05d.safetensors", rank));
  TM_RETURN_IF_ERROR(WriteTensorFile(contents, folder / shard.file()));
  TM_RETURN_IF_ERROR(AddChecksums(folder, shard));
  return part;
}

absl::StatusOr<StoredState> MapShards(const Manifest& manifest, const Path& folder) {
  if (manifest.shards().empty()) return absl::DataLossError("its manifest lists no shard");
  StoredState state;
  SliceCollector slices;
  for (const Manifest::Shard& shard : manifest.shards()) {
    TM_ASSIGN_OR_RETURN(TensorFile file, ReadTensorFile(folder / shard.file()));
    TM_RETURN_IF_ERROR(slices.TakeFrom(file));
    state.Add(file);
  }
  TM_RETURN_IF_ERROR(slices.AddTo(state));
  return state;
}

}  // namespace trainmark
