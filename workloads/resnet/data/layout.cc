#include "workloads/resnet/data/layout.h"

#include <algorithm>
#include <map>
#include <ranges>
#include <string>

#include "absl/strings/ascii.h"
#include "common/base/status.h"
#include "common/base/status_macros.h"
#include "common/data/image_listing.h"
#include "common/data/split_names.h"

namespace trainmark::resnet {
namespace {

using SplitPlaces = std::map<SplitName, std::vector<Path>>;

// Returns the name of an archive without its numbers, which the shards of one split have in common.
std::string ShardPattern(const Path& archive) {
  std::string name = archive.filename();
  std::erase_if(name, absl::ascii_isdigit);
  return name;
}

// A folder takes precedence over archives, since it was probably unpacked from them.
absl::StatusOr<SplitPlaces> FindSplitPlaces(const Path& folder) {
  TM_ASSIGN_OR_RETURN(const auto entries, ListFolder(folder));
  SplitPlaces folders;
  SplitPlaces archives;
  for (const Path& entry : entries) {
    const std::string name = entry.filename();
    if (IsFolder(entry)) {
      if (const auto split = SplitNamed(name)) folders[*split].push_back(entry);
    } else if (const auto split = SplitNamedIn(name); split && IsArchiveName(name)) {
      archives[*split].push_back(entry);
    }
  }
  folders.merge(archives);
  return folders;
}

absl::StatusOr<std::vector<Path>> OneSplit(std::vector<Path> places) {
  for (const Path& other : places | std::views::drop(1)) {
    if (!IsFolder(other) && ShardPattern(other) == ShardPattern(places[0])) continue;
    return BadInput("both %s and %s could be meant; keep one", places[0].string(),
                    other.filename().string());
  }
  return places;
}

// Whether a folder that is named like a split is a class instead, as "train" is among vehicles.
bool IsClassFolder(const Path& place) {
  const auto entries = ListFolder(place);
  return entries.ok() && std::ranges::none_of(*entries, [](const Path& entry) {
           return IsFolder(entry) || IsArchiveName(entry.native());
         });
}

}  // namespace

absl::StatusOr<DataLayout> FindLayout(const Path& data) {
  if (!IsFolder(data)) {
    if (!Exists(data) || !IsArchiveName(data.native())) {
      return BadInput("--data: there is no folder %s", data.string());
    }
    return DataLayout{.root = data.parent_path(), .training = {data}, .unsplit = true};
  }
  // This is where Kaggle's copy of ImageNet has its splits.
  const Path nested = data / "ILSVRC/Data/CLS-LOC";
  TM_ASSIGN_OR_RETURN(SplitPlaces places, FindSplitPlaces(IsFolder(nested) ? nested : data));
  if (places.empty() || (places.size() == 1 && IsClassFolder(places.begin()->second[0]))) {
    return DataLayout{.root = data, .training = {data}, .unsplit = true};
  }
  DataLayout layout = {.root = data};
  if (auto training = places.extract(SplitName::kTrain)) {
    TM_ASSIGN_OR_RETURN(layout.training, OneSplit(training.mapped()));
  }
  // Kaggle's competitions have a folder of test images without labels.
  if (const auto test = places.find(SplitName::kTest);
      test != places.end() && !layout.training.empty() && IsClassFolder(test->second[0])) {
    places.erase(test);
  }
  if (!places.empty()) {
    TM_ASSIGN_OR_RETURN(layout.validation, OneSplit(places.begin()->second));
  }
  return layout;
}

}  // namespace trainmark::resnet
