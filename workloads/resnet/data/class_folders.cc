#include "workloads/resnet/data/class_folders.h"

#include <algorithm>
#include <map>
#include <optional>
#include <set>
#include <span>

#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "absl/strings/match.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "common/base/spelling.h"
#include "common/base/status.h"
#include "common/base/status_macros.h"
#include "common/data/image_files.h"
#include "utf8_validity.h"

namespace trainmark::resnet {
namespace {

absl::Status CheckIsFolder(const Path& data) {
  return IsFolder(data) ? absl::OkStatus()
                        : BadInput("--data: there is no folder %s", data.string());
}

// Class names are stored as lines of UTF-8, so a folder name with other bytes is escaped.
std::string ClassOfFolder(const std::string& name) {
  const bool plain = utf8_range::IsStructurallyValid(name) && !absl::StrContains(name, '\n');
  return plain ? name : absl::CHexEscape(name);
}

absl::StatusOr<std::vector<std::string>> ClassFolders(const Path& split) {
  TM_ASSIGN_OR_RETURN(const auto entries, ListFolder(split));
  std::vector<std::string> names;
  for (const std::filesystem::directory_entry& entry : entries) {
    if (IsClutter(entry)) continue;
    if (!IsFolder(entry)) {
      return BadInput("%s is not a folder; images belong in %s", entry.path().string(),
                      (split / "<class>").string());
    }
    // A link that leads back to a parent folder is not a class.
    if (!entry.is_symlink() || !IsWithin(split, entry)) names.push_back(entry.path().filename());
  }
  if (names.empty()) return BadInput("%s holds no class folders", split.string());
  return names;
}

}  // namespace

absl::StatusOr<Path> TrainingFolder(const Path& data) {
  TM_RETURN_IF_ERROR(CheckIsFolder(data));
  TM_ASSIGN_OR_RETURN(Path folder, ResolveIgnoringCase(data, "train"));
  if (IsFolder(folder)) return folder;
  return BadInput("there is no folder %s; --data must hold train/<class>/", folder.string());
}

absl::StatusOr<Path> ValidationFolder(const Path& data) {
  TM_RETURN_IF_ERROR(CheckIsFolder(data));
  for (const char* name : {"val", "valid", "validation", "test"}) {
    TM_ASSIGN_OR_RETURN(Path folder, ResolveIgnoringCase(data, name));
    if (IsFolder(folder)) return folder;
  }
  return BadInput("there is no folder %s; --data must hold val/<class>/ or test/<class>/",
                  (data / "val").string());
}

absl::StatusOr<std::vector<std::string>> ReadClasses(const Path& file) {
  TM_ASSIGN_OR_RETURN(const std::string text, ReadTextFile(file));
  std::vector<std::string> classes;
  std::set<std::string_view> seen;
  for (const std::string_view line : absl::StrSplit(text, '\n')) {
    const std::string_view name = absl::StripAsciiWhitespace(line);
    if (name.empty()) continue;
    if (!seen.insert(name).second) return BadInput("%s lists '%s' twice", file.string(), name);
    classes.emplace_back(name);
  }
  if (classes.empty()) return BadInput("%s lists no classes; give one on each line", file.string());
  return classes;
}

absl::StatusOr<std::vector<std::string>> FindClasses(const Path& data) {
  TM_ASSIGN_OR_RETURN(const Path list, ResolveIgnoringCase(data, kClassesFile));
  if (Exists(list)) return ReadClasses(list);
  TM_ASSIGN_OR_RETURN(const Path split,
                      TrainingFolder(data).ok() ? TrainingFolder(data) : ValidationFolder(data));
  TM_ASSIGN_OR_RETURN(std::vector<std::string> classes, ClassFolders(split));
  std::ranges::transform(classes, classes.begin(), ClassOfFolder);
  return classes;
}

std::string DescribeClasses(const std::vector<std::string>& classes) {
  constexpr size_t kShown = 5;
  return absl::StrFormat(
      "%d classes (%s%s)", classes.size(),
      absl::StrJoin(std::span(classes).first(std::min(classes.size(), kShown)), ", "),
      classes.size() > kShown ? ", ..." : "");
}

absl::Status CheckSeveralClasses(const ImageList& list) {
  if (list.labels.front() != list.labels.back()) return absl::OkStatus();
  const Path folder = list.root / *Path(list.files[0]).lexically_relative(list.root).begin();
  return BadInput(
      "all images for training are of one class, %s; if the classes' folders lie within it, move "
      "them up into %s, or else add allow.odd_data=true",
      folder.string(), list.root.string());
}

absl::StatusOr<ImageList> ListSplit(const Path& split, const std::vector<std::string>& classes) {
  std::map<std::string_view, int64_t> labels;
  for (const std::string& name : classes) labels.emplace(name, labels.size());
  TM_ASSIGN_OR_RETURN(const std::vector<std::string> names, ClassFolders(split));
  ImageList list = {.root = split};
  for (const std::string& folder_name : names) {
    const Path folder = split / folder_name;
    const std::string name = ClassOfFolder(folder_name);
    if (!labels.contains(name)) {
      const std::optional<std::string> near = NearestWord(name, classes);
      return BadInput("%s is none of the %d classes of %s, train/ or the weights; %s '%s'",
                      folder.string(), classes.size(), kClassesFile,
                      near ? "the nearest is" : "the first is", near.value_or(classes[0]));
    }
    TM_ASSIGN_OR_RETURN(const std::vector<std::string> files, ListImages(folder));
    if (files.empty()) return BadInput("%s holds no images", folder.string());
    list.files.insert(list.files.end(), files.begin(), files.end());
    list.labels.resize(list.files.size(), labels.at(name));
  }
  return list;
}

}  // namespace trainmark::resnet
