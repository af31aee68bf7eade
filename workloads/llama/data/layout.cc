#include "workloads/llama/data/layout.h"

#include <algorithm>
#include <map>
#include <optional>
#include <set>
#include <string_view>
#include <tuple>

#include "common/base/status.h"
#include "common/base/status_macros.h"
#include "common/data/split_names.h"

namespace trainmark::llama {
namespace {

using PairsBySplit = std::map<SplitName, std::set<Path>>;

bool IsTokenFile(const Path& path) {
  return path.extension() == ".bin" || path.extension() == ".idx";
}

absl::Status AddPair(const Path& stem, std::optional<SplitName> folder_split, PairsBySplit& pairs) {
  for (const char* ending : {".bin", ".idx"}) {
    if (Exists(stem.string() + ending)) continue;
    return BadInput("%s%s is missing; Megatron's tokens are a .bin and an .idx file of one name",
                    stem.string(), ending);
  }
  const SplitName named = SplitNamedIn(stem.filename().string()).value_or(SplitName::kTrain);
  pairs[folder_split.value_or(named)].insert(stem);
  return absl::OkStatus();
}

absl::Status AddFolder(const Path& folder, std::optional<SplitName> split, PairsBySplit& pairs) {
  TM_ASSIGN_OR_RETURN(const auto entries, ListFolder(folder));
  for (const Path& entry : entries) {
    if (!IsFolder(entry)) {
      if (IsTokenFile(entry))
        TM_RETURN_IF_ERROR(AddPair(Path(entry).replace_extension(), split, pairs));
    } else if (const auto named = SplitNamedIn(entry.filename().string()); named && !split) {
      TM_RETURN_IF_ERROR(AddFolder(entry, named, pairs));
    }
  }
  return absl::OkStatus();
}

// Makes the pair with this name the only pair of `split`. Returns false if there is none.
bool Choose(Path name, Layout& layout, std::vector<Path>& split) {
  if (IsTokenFile(name)) name.replace_extension();
  const auto named = std::ranges::find(layout.all, name, &Path::filename);
  if (named == layout.all.end()) return false;
  std::erase(layout.training, *named);
  std::erase(layout.validation, *named);
  split = {*named};
  return true;
}

}  // namespace

absl::StatusOr<Layout> FindPairs(const Path& data, const InputConfig& input) {
  PairsBySplit pairs;
  if (IsFolder(data)) {
    TM_RETURN_IF_ERROR(AddFolder(data, std::nullopt, pairs));
  } else if (IsTokenFile(data)) {
    TM_RETURN_IF_ERROR(AddPair(Path(data).replace_extension(), std::nullopt, pairs));
  } else if (Exists(data.string() + ".bin") || Exists(data.string() + ".idx")) {
    TM_RETURN_IF_ERROR(AddPair(data, std::nullopt, pairs));
  } else if (!Exists(data)) {
    return BadInput("--data=%s does not exist", data.string());
  }
  if (pairs.empty()) {
    return BadInput(
        "%s holds no tokens; --data takes the .bin and .idx files that Megatron's "
        "preprocess_data.py writes, or their folder",
        data.string());
  }
  Layout layout;
  for (const auto& [split, stems] : pairs) {
    layout.all.insert(layout.all.end(), stems.begin(), stems.end());
    std::vector<Path>& chosen = split == SplitName::kTrain ? layout.training : layout.validation;
    if (chosen.empty()) chosen.assign(stems.begin(), stems.end());
  }
  if (input.prefers_benchmark_files()) {
    Choose("c4-train.en_6_text_document", layout, layout.training);
    Choose("c4-validation-91205-samples.en_text_document", layout, layout.validation);
  }
  for (const auto& [key, name, split] :
       {std::tuple("training_name", input.training_name(), &layout.training),
        std::tuple("validation_name", input.validation_name(), &layout.validation)}) {
    if (name.empty() || Choose(name, layout, *split)) continue;
    return BadInput("input.%s: %s has nothing named '%s'", key, data.string(), name);
  }
  return layout;
}

}  // namespace trainmark::llama
