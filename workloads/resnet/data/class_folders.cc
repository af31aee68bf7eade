#include "workloads/resnet/data/class_folders.h"

#include <algorithm>
#include <iterator>
#include <optional>
#include <set>
#include <utility>

#include "absl/container/flat_hash_map.h"
#include "absl/status/status.h"
#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "common/base/spelling.h"
#include "common/base/status.h"
#include "common/base/status_macros.h"
#include "common/data/clutter.h"
#include "common/data/image_listing.h"
#include "common/data/split_names.h"
#include "utf8_validity.h"
#include "workloads/resnet/data/validation_labels.h"

namespace trainmark::resnet {
namespace {

// Class names are stored as lines of UTF-8, so a folder name with other bytes is escaped.
std::string Storable(std::string_view name) {
  const bool plain = utf8_range::IsStructurallyValid(name) && !absl::StrContains(name, '\n');
  return plain ? std::string(name) : absl::CHexEscape(name);
}

// Returns the path of each file within the split, which is either the folder `root` or the archives
// in it. Archives are often packed from above the split, so folders that all their files share are
// dropped, as long as each file keeps one.
std::vector<std::string_view> PathsWithinSplit(const ClassedImages& images, bool is_archives) {
  std::vector<std::string_view> paths;
  for (const ImageFile& file : images.files) {
    std::string_view path = file.name;
    path.remove_prefix(is_archives ? file.archive_name_size : images.root.native().size());
    paths.push_back(absl::StripPrefix(path, "/"));
  }
  while (is_archives) {
    const std::string_view top = paths[0].substr(0, paths[0].find('/') + 1);
    const bool names_split = SplitNamed(absl::StripSuffix(top, "/")).has_value();
    const auto is_below = [&](std::string_view path) {
      return path.starts_with(top) &&
             (names_split || absl::StrContains(path.substr(top.size()), '/'));
    };
    if (top.empty() || !std::ranges::all_of(paths, is_below)) break;
    for (std::string_view& path : paths) path.remove_prefix(top.size());
  }
  return paths;
}

// Returns the class that a path within a split implies, or an empty string for a loose file. An
// archive is a class, unless it holds folders of other names.
std::string_view ClassInPath(std::string_view path) {
  const std::vector<std::string_view> parts = absl::StrSplit(path, '/');
  if (parts.size() == 1) return {};
  if (!IsArchiveName(parts[0])) return parts[0];
  const std::string_view name = parts[parts.size() == 2 ? 0 : 1];
  return IsArchiveName(name) ? name.substr(0, name.rfind('.')) : name;
}

// Whether the class is really the name of a numbered WebDataset shard. ImageNet's archives are
// numbered too, but hold only images.
bool IsNamedAfterShard(const ImageFile& file, const std::string& class_name) {
  return file.has_sidecar && !class_name.empty() && Path(file.path()).stem() == class_name &&
         absl::ascii_isdigit(class_name.back());
}

absl::Status CheckNoFolderIsEmpty(const Path& split, std::span<const std::string_view> paths) {
  std::set<std::string_view> used;
  for (const std::string_view path : paths) used.insert(path.substr(0, path.find('/')));
  TM_ASSIGN_OR_RETURN(const auto entries, ListFolder(split));
  for (const std::filesystem::directory_entry& entry : entries) {
    const std::string name = entry.path().filename();
    if (used.contains(name) || !IsFolder(entry) || IsClutter(name, /*is_folder=*/true)) continue;
    // A link that leads back to a parent folder is not a class.
    if (entry.is_symlink() && IsWithin(split, entry)) continue;
    return BadInput("%s holds no images", entry.path().string());
  }
  return absl::OkStatus();
}

// Gives a class to the images that lie loose in the split, or in Tiny ImageNet's folder "images".
absl::Status ApplyLabelList(const DataLayout& layout, ClassedImages& images) {
  std::optional<LabelList> list;
  for (size_t i = 0; i < images.files.size(); ++i) {
    const ImageFile& file = images.files[i];
    std::string& name = images.class_names[i];
    if (file.class_number || (!name.empty() && name != "images")) continue;
    if (!list) {
      TM_ASSIGN_OR_RETURN(list, ReadLabelList({{images.root, layout.root}}));
    }
    if (const auto found = list->find(Path(file.name).stem().native()); found != list->end()) {
      name = found->second;
    } else if (name.empty()) {
      return BadInput("%s has no class; it belongs in a folder that is named after its class%s",
                      file.name, list->empty() ? "" : ", or in the list of labels");
    }
  }
  return absl::OkStatus();
}

}  // namespace

std::vector<std::string> ClassedImages::Classes() const {
  std::set<std::string_view> names;
  int numbered = 0;
  for (size_t i = 0; i < files.size(); ++i) {
    if (class_names[i].empty()) {
      numbered = std::max(numbered, files[i].class_number.value_or(0) + 1);
    } else {
      names.insert(class_names[i]);
    }
  }
  std::vector<std::string> classes(numbered);
  for (int i = 0; i < numbered; ++i) classes[i] = absl::StrCat(i);
  std::ranges::transform(names, std::back_inserter(classes), Storable);
  return classes;
}

absl::StatusOr<std::vector<std::string>> ReadClasses(const Path& folder) {
  TM_ASSIGN_OR_RETURN(const Path file, ResolveIgnoringCase(folder, kClassesFile));
  std::vector<std::string> classes;
  if (!Exists(file)) return classes;
  TM_ASSIGN_OR_RETURN(const std::string text, ReadTextFile(file));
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

absl::StatusOr<ClassedImages> ListSplit(const DataLayout& layout, std::span<const Path> split,
                                        const DataCache& cache) {
  const bool is_archives = !IsFolder(split[0]);
  ClassedImages images = {.root = is_archives ? split[0].parent_path() : split[0]};
  TM_ASSIGN_OR_RETURN(images.files, ListImages(split, cache));
  if (images.files.empty()) {
    return BadInput("%s holds no images; they belong in a folder for each class",
                    split[0].string());
  }
  const std::vector<std::string_view> paths = PathsWithinSplit(images, is_archives);
  if (!is_archives && !layout.unsplit) TM_RETURN_IF_ERROR(CheckNoFolderIsEmpty(split[0], paths));
  TM_ASSIGN_OR_RETURN(const std::vector<std::string> listed, ReadClasses(layout.root));
  for (size_t i = 0; i < paths.size(); ++i) {
    const std::optional<int> number = images.files[i].class_number;
    if (!number) {
      images.class_names.emplace_back(ClassInPath(paths[i]));
      if (IsNamedAfterShard(images.files[i], images.class_names[i])) {
        return BadInput("%s seems to be a WebDataset's sample, and has no .cls file with its class",
                        images.files[i].name);
      }
    } else if (listed.empty() || *number < std::ssize(listed)) {
      images.class_names.push_back(listed.empty() ? "" : listed[*number]);
    } else {
      return BadInput("%s is of class %d, counted from 0, and %s lists only %d",
                      images.files[i].name, *number, kClassesFile, listed.size());
    }
  }
  TM_RETURN_IF_ERROR(ApplyLabelList(layout, images));
  return images;
}

absl::StatusOr<ImageList> AssignLabels(ClassedImages images,
                                       const std::vector<std::string>& classes) {
  absl::flat_hash_map<std::string_view, int64_t> labels;
  for (const std::string& name : classes) labels.emplace(name, labels.size());
  ImageList list = {.root = images.root, .files = std::move(images.files)};
  for (size_t i = 0; i < list.files.size(); ++i) {
    const ImageFile& file = list.files[i];
    const int number = images.class_names[i].empty() ? file.class_number.value_or(0) : -1;
    const std::string name = number < 0 ? Storable(images.class_names[i]) : absl::StrCat(number);
    if (const auto found = labels.find(name); found != labels.end()) {
      list.labels.push_back(found->second);
    } else if (number >= 0 && number < std::ssize(classes)) {
      list.labels.push_back(number);
    } else {
      const std::optional<std::string> near = NearestWord(name, classes);
      return BadInput(
          "the class '%s' of %s is none of the %d classes of %s, the training split or the "
          "weights; %s '%s'",
          name, file.name, classes.size(), kClassesFile, near ? "the nearest is" : "the first is",
          near.value_or(classes[0]));
    }
  }
  return list;
}

}  // namespace trainmark::resnet
