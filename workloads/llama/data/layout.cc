#include "workloads/llama/data/layout.h"

#include <algorithm>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <tuple>

#include "absl/strings/ascii.h"
#include "absl/strings/str_split.h"
#include "common/base/mapped_file.h"
#include "common/base/status.h"
#include "common/base/status_macros.h"
#include "common/data/split_names.h"
#include "common/formats/foreign.h"
#include "workloads/llama/data/text/text_files.h"

namespace trainmark::llama {
namespace {

using FilesBySplit = std::map<SplitName, std::set<Path>>;

struct Findings {
  FilesBySplit pairs;
  FilesBySplit texts;
  std::vector<Path> unread;
};

bool IsTokenFile(const Path& path) {
  return path.extension() == ".bin" || path.extension() == ".idx";
}

// Whether a file is one that describes a data set, as on the Hugging Face hub.
bool DescribesData(const Path& file) {
  const std::string stem = absl::AsciiStrToLower(file.stem().string());
  return stem == "readme" || stem == "license" || stem == "licence" ||
         stem.starts_with("dataset_info");
}

// Data sets of text also call their validation split "dev".
std::optional<SplitName> SplitInName(const Path& path) {
  const std::string name = absl::AsciiStrToLower(path.filename().string());
  const std::set<std::string_view> words = absl::StrSplit(name, absl::ByAnyChar(" ._-"));
  const std::optional<SplitName> named = SplitNamedIn(name);
  return !named && words.contains("dev") ? SplitName::kValid : named;
}

SplitName SplitOf(const Path& file, std::optional<SplitName> folder_split) {
  return folder_split.value_or(SplitInName(file).value_or(SplitName::kTrain));
}

absl::Status AddPair(const Path& stem, std::optional<SplitName> folder_split, Findings& found) {
  for (const char* ending : {".bin", ".idx"}) {
    if (Exists(stem.string() + ending)) continue;
    return BadInput("%s%s is missing; Megatron's tokens are a .bin and an .idx file of one name",
                    stem.string(), ending);
  }
  found.pairs[SplitOf(stem, folder_split)].insert(stem);
  return absl::OkStatus();
}

absl::Status AddFile(const Path& file, std::optional<SplitName> folder_split, Findings& found) {
  if (IsTokenFile(file)) return AddPair(Path(file).replace_extension(), folder_split, found);
  if (TextFormatOf(file)) {
    found.texts[SplitOf(file, folder_split)].insert(file);
  } else {
    found.unread.push_back(file);
  }
  return absl::OkStatus();
}

absl::Status AddFolder(const Path& folder, std::optional<SplitName> split, Findings& found) {
  TM_ASSIGN_OR_RETURN(const auto entries, ListFolder(folder));
  for (const Path& entry : entries) {
    if (!IsFolder(entry)) {
      if (!DescribesData(entry)) TM_RETURN_IF_ERROR(AddFile(entry, split, found));
    } else if (const auto named = SplitInName(entry); named && !split) {
      TM_RETURN_IF_ERROR(AddFolder(entry, named, found));
    } else {
      found.unread.push_back(entry);
    }
  }
  return absl::OkStatus();
}

absl::Status NothingToRead(const Path& data, const std::vector<Path>& unread) {
  if (!unread.empty()) {
    if (const absl::StatusOr<MappedFile> file = MappedFile::Open(unread[0]); file.ok()) {
      TM_RETURN_IF_ERROR(At(unread[0].string(), RefuseForeignText(file->contents())));
    }
  }
  return BadInput(
      "%s holds no text or tokens%s; --data takes .txt or .jsonl files, gzipped or not, or "
      "Megatron's .bin and .idx files",
      data.string(),
      unread.empty() || unread[0] == data ? ""
                                          : ", only the likes of " + unread[0].filename().string());
}

// Makes the file or pair with this name the only one of `split`. Returns false if there is none.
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

absl::StatusOr<Layout> FindData(const Path& data, const InputConfig& input) {
  Findings found;
  if (IsFolder(data)) {
    TM_RETURN_IF_ERROR(AddFolder(data, std::nullopt, found));
  } else if (!IsTokenFile(data) && !(TextFormatOf(data) && Exists(data)) &&
             (Exists(data.string() + ".bin") || Exists(data.string() + ".idx"))) {
    TM_RETURN_IF_ERROR(AddPair(data, std::nullopt, found));
  } else if (IsTokenFile(data) || Exists(data)) {
    TM_RETURN_IF_ERROR(AddFile(data, std::nullopt, found));
  } else {
    return BadInput("--data=%s does not exist", data.string());
  }
  if (found.pairs.empty() && found.texts.empty()) return NothingToRead(data, found.unread);

  Layout layout;
  layout.is_text = found.pairs.empty();
  layout.unread = found.unread;
  for (const auto& [split, files] : layout.is_text ? FilesBySplit() : found.texts) {
    layout.unread.insert(layout.unread.end(), files.begin(), files.end());
  }
  for (const auto& [split, files] : layout.is_text ? found.texts : found.pairs) {
    layout.all.insert(layout.all.end(), files.begin(), files.end());
    std::vector<Path>& chosen = split == SplitName::kTrain ? layout.training : layout.validation;
    if (chosen.empty()) chosen.assign(files.begin(), files.end());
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
  std::set<Path> used(layout.training.begin(), layout.training.end());
  used.insert(layout.validation.begin(), layout.validation.end());
  std::ranges::copy_if(layout.all, std::back_inserter(layout.unread),
                       [&](const Path& file) { return !used.contains(file); });
  return layout;
}

}  // namespace trainmark::llama
