#include "workloads/maskrcnn/data/layout.h"

#include <algorithm>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/strip.h"
#include "common/base/status.h"
#include "common/base/status_macros.h"
#include "common/data/split_names.h"

namespace trainmark::maskrcnn {
namespace {

// The files that COCO and LVIS ship beside their instance annotations.
constexpr std::string_view kOtherTasks[] = {"captions_", "person_keypoints_", "stuff_",
                                            "panoptic_", "image_info",        "minival"};
// What CVAT, Roboflow, Label Studio and labelme call annotations that are not named after a split.
constexpr std::string_view kUnsplitNames[] = {
    "instances_default.json", "_annotations.coco.json", "result.json", "annotations.json",
    "instances.json",         "dataset.json",           "labels.json", "trainval.json"};

std::string LowerName(const Path& path) { return absl::AsciiStrToLower(path.filename().native()); }

// The rank of a file whose name does not say that it holds annotations.
constexpr int kUnknownRank = 3;

// Among several files for one split, the one with the lowest rank is meant.
int RankOf(const Path& file) {
  const std::string name = LowerName(file);
  std::string_view subset = absl::StripSuffix(name, ".json");
  if (absl::ConsumePrefix(&subset, "instances_")) {
    subset = absl::StripSuffix(subset, "2017");
    return subset == "train" || subset == "val" ? 0 : 1;
  }
  return name.starts_with("lvis") || std::ranges::count(kUnsplitNames, name) > 0 ? 2 : kUnknownRank;
}

// The key nullopt has the files that belong to no split.
using Candidates = std::map<std::optional<SplitName>, std::vector<Path>>;

absl::Status AddCandidates(const Path& folder, std::optional<SplitName> split_of_folder, int depth,
                           Candidates& found) {
  TM_ASSIGN_OR_RETURN(const auto entries, ListFolder(folder));
  for (const std::filesystem::directory_entry& entry : entries) {
    const std::string name = LowerName(entry);
    const auto in_name = [&](std::string_view part) { return absl::StrContains(name, part); };
    if (name.ends_with(".json") && std::ranges::none_of(kOtherTasks, in_name)) {
      // labelme leaves a file beside each image, so a split's folder may have many other files.
      if (split_of_folder && RankOf(entry) == kUnknownRank &&
          !SplitNamed(entry.path().stem().native()))
        continue;
      found[split_of_folder ? split_of_folder : SplitNamedIn(name)].push_back(entry);
    } else if (depth > 0 && (name == "annotations" || name == "lvis") && IsFolder(entry)) {
      TM_RETURN_IF_ERROR(AddCandidates(entry, split_of_folder, 0, found));
    }
  }
  return absl::OkStatus();
}

absl::StatusOr<Candidates> FindCandidates(const Path& data) {
  Candidates found;
  TM_RETURN_IF_ERROR(AddCandidates(data, std::nullopt, 1, found));
  // A split's own folder may hold a million images, so it is listed only if it must be.
  TM_ASSIGN_OR_RETURN(const auto entries, ListFolder(data));
  for (const Path& entry : entries) {
    const std::optional<SplitName> split = SplitNamed(entry.filename().native());
    if (!split || found.contains(split) || !IsFolder(entry)) continue;
    if (split == SplitName::kTest && found.contains(SplitName::kVal)) continue;
    TM_RETURN_IF_ERROR(AddCandidates(entry, split, 1, found));
  }
  return found;
}

absl::StatusOr<Path> ChooseOne(std::vector<Path> files) {
  std::ranges::stable_sort(files, {}, RankOf);
  if (files.size() == 1 || RankOf(files[0]) < RankOf(files[1])) return files[0];
  return BadInput("both %s and %s could be the annotations in COCO's format; keep one",
                  files[0].string(), files[1].string());
}

// Returns the places where the tools put images, with the most specific first.
absl::StatusOr<std::vector<Path>> ImageFolderCandidates(const Path& data,
                                                        const Path& annotation_file) {
  const std::string stem = annotation_file.stem();
  const std::string subset = stem.substr(stem.rfind('_') + 1);
  Path home = annotation_file.parent_path();
  if (home != data && (LowerName(home) == "annotations" || LowerName(home) == "lvis"))
    home = home.parent_path();
  TM_ASSIGN_OR_RETURN(const Path images, ResolveIgnoringCase(home, "images"));
  TM_ASSIGN_OR_RETURN(const Path beside, ResolveIgnoringCase(home, subset));
  TM_ASSIGN_OR_RETURN(const Path within, ResolveIgnoringCase(images, subset));
  // CVAT's subsets may have any name.
  const Path whole_subset = images / absl::StripPrefix(stem, "instances_");
  return std::vector{beside,       within, whole_subset,        beside / "images",
                     home,         images, home / "JPEGImages", home / "data",
                     home / "coco"};
}

}  // namespace

absl::StatusOr<AnnotationFiles> FindAnnotationFiles(const Path& data) {
  if (!IsFolder(data)) return BadInput("--data: %s is not a folder", data.string());
  TM_ASSIGN_OR_RETURN(Candidates found, FindCandidates(data));
  auto unsplit = found.extract(std::nullopt);
  auto training = found.extract(SplitName::kTrain);
  const Path best_unsplit = unsplit ? std::ranges::min(unsplit.mapped(), {}, RankOf) : Path();
  const bool has_unsplit = RankOf(best_unsplit) < kUnknownRank;
  if (training && found.empty() && has_unsplit) {
    return BadInput("%s is of no split, and would be left out beside %s; rename or remove it",
                    best_unsplit.string(), training.mapped()[0].string());
  }
  if (!training && (found.empty() || has_unsplit)) training = std::move(unsplit);
  if (!training && found.empty()) {
    return BadInput(
        "%s has no annotations in COCO's format, such as annotations/instances_train.json or "
        "train/_annotations.coco.json",
        data.string());
  }
  AnnotationFiles files;
  if (training) {
    TM_ASSIGN_OR_RETURN(files.training, ChooseOne(training.mapped()));
  }
  if (!found.empty()) {
    TM_ASSIGN_OR_RETURN(files.validation, ChooseOne(found.begin()->second));
  }
  return files;
}

absl::StatusOr<ImageFolder> FindImageFolder(const Path& data, const Path& annotation_file,
                                            const coco::Annotations& annotations) {
  TM_ASSIGN_OR_RETURN(const std::vector<Path> folders,
                      ImageFolderCandidates(data, annotation_file));
  // A few images are tried, so that a missing one is later reported as that.
  const auto tried =
      std::span(annotations.images).first(std::min<size_t>(annotations.images.size(), 20));
  for (const bool is_flat : {false, true}) {
    for (const Path& folder : folders) {
      const auto is_there = [&](const coco::AnnotatedImage& image) {
        const Path file =
            folder / (is_flat ? Path(image.file_name).filename() : Path(image.file_name));
        return IsBelow(file, folder) && Exists(file);
      };
      if (IsFolder(folder) && std::ranges::any_of(tried, is_there))
        return ImageFolder{folder, is_flat};
    }
  }
  if (IsFolder(folders[0])) return ImageFolder{folders[0]};
  return BadInput("the images of %s, such as '%s', are neither in %s nor in %s",
                  annotation_file.string(), tried.empty() ? "" : tried[0].file_name,
                  folders[0].string(), folders[1].parent_path().string());
}

bool IsBelow(const Path& file, const Path& folder) {
  const Path way = file.lexically_normal().lexically_relative(folder.lexically_normal());
  return !way.empty() && *way.begin() != "..";
}

}  // namespace trainmark::maskrcnn
