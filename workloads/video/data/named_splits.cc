#include "workloads/video/data/named_splits.h"

#include <algorithm>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>

#include "absl/status/statusor.h"
#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_split.h"
#include "common/base/status.h"
#include "common/base/status_macros.h"

namespace trainmark::video {
namespace {

enum NamedSplit { kNone, kTrain, kVal, kTest };

// Keyed by Source::name.
using SplitBySource = std::map<std::string, NamedSplit>;

NamedSplit SplitNamed(const Path& folder) {
  static const std::map<std::string, NamedSplit> names = {
      {"train", kTrain},    {"training", kTrain}, {"val", kVal},     {"valid", kVal},
      {"validation", kVal}, {"test", kTest},      {"testing", kTest}};
  const auto found = names.find(absl::AsciiStrToLower(folder.string()));
  return found == names.end() ? kNone : found->second;
}

// One data set's folder of lists, and the folder of its trajectories relative to --data.
struct ListedSet {
  Path lists;
  Path place;
};

// The published code keeps TartanDrive in a folder named tartan, and its lists under tartan_drive.
bool IsFolderOfSet(const Path& folder, const Path& set, bool published_layout) {
  return folder == set || (published_layout && folder == "tartan" && set == "tartan_drive");
}

absl::StatusOr<std::vector<ListedSet>> SetsListedIn(const Path& lists, const Path& data,
                                                    bool published_layout) {
  TM_ASSIGN_OR_RETURN(const auto sets, ListFolder(lists));
  TM_ASSIGN_OR_RETURN(const auto folders, ListFolder(data));
  std::vector<ListedSet> found;
  for (const Path& set : sets) {
    if (!IsFolder(set)) continue;
    for (const Path& folder : folders) {
      if (IsFolder(folder) && IsFolderOfSet(folder.filename(), set.filename(), published_layout)) {
        found.push_back({set, folder.filename()});
      }
    }
    if (published_layout && IsFolderOfSet(data.filename(), set.filename(), published_layout) &&
        !IsFolder(data / set.filename())) {
      found.push_back({set, ""});
    }
  }
  return found;
}

// Returns nullopt if there are no lists for `data`.
absl::StatusOr<std::optional<std::vector<ListedSet>>> FindLists(const Path& data,
                                                                bool published_layout) {
  if (!IsFolder(data)) return std::nullopt;
  const Path folder = (data / "").lexically_normal().parent_path();
  if (IsFolder(folder / kListsFolder))
    return SetsListedIn(folder / kListsFolder, folder, published_layout);
  for (const Path& above : {folder.parent_path(), folder.parent_path().parent_path()}) {
    if (!published_layout || !IsFolder(above / kListsFolder)) continue;
    TM_ASSIGN_OR_RETURN(std::vector<ListedSet> sets,
                        SetsListedIn(above / kListsFolder, folder, published_layout));
    if (!sets.empty()) return sets;
  }
  return std::nullopt;
}

absl::Status ApplyList(const Path& folder, const Path& place, SplitBySource& splits) {
  const Path list = folder / "traj_names.txt";
  TM_ASSIGN_OR_RETURN(const std::string text, ReadTextFile(list));
  const NamedSplit split = SplitNamed(folder.filename());
  for (const std::string_view line : absl::StrSplit(text, '\n', absl::SkipWhitespace())) {
    const std::string name = place / absl::StripAsciiWhitespace(line);
    if (!splits.contains(name)) {
      return BadInput("%s lists %s, and --data has no such trajectory", list.string(), name);
    }
    if (const NamedSplit before = std::exchange(splits[name], split);
        before != kNone && before != split) {
      return BadInput("%s lists %s, and so does another split", list.string(), name);
    }
  }
  return absl::OkStatus();
}

absl::Status ApplyLists(std::span<const ListedSet> sets, SplitBySource& splits, Journal& journal) {
  for (const ListedSet& set : sets) {
    journal.Say(absl::StrCat("the splits are listed in ", set.lists.string()));
    TM_ASSIGN_OR_RETURN(const auto folders, ListFolder(set.lists));
    for (const Path& folder : folders) {
      if (SplitNamed(folder.filename()) != kNone)
        TM_RETURN_IF_ERROR(ApplyList(folder, set.place, splits));
    }
  }
  return absl::OkStatus();
}

}  // namespace

absl::Status AssignSplits(const Path& data, bool published_layout, std::vector<Source>& sources,
                          Journal& journal) {
  TM_ASSIGN_OR_RETURN(const auto sets, FindLists(data, published_layout));
  if (sets && sets->empty() && IsFolder(data / "data")) {
    return BadInput("%s lists no folder beside it; try --data=%s", (data / kListsFolder).string(),
                    (data / "data").string());
  }
  const bool listed = sets.has_value();
  SplitBySource splits;
  for (const Source& source : sources) {
    NamedSplit& split = splits[source.name];
    for (const Path& folder : Path(source.name)) {
      if (!listed && split == kNone && source.path != data) split = SplitNamed(folder);
    }
  }
  if (listed) TM_RETURN_IF_ERROR(ApplyLists(*sets, splits, journal));
  const auto has = [&](NamedSplit split) {
    return std::ranges::any_of(splits, [&](const auto& entry) { return entry.second == split; });
  };
  if (!listed && !has(kTrain) && !has(kVal) && !has(kTest)) return absl::OkStatus();
  const NamedSplit held_out = has(kVal) ? kVal : kTest;
  for (Source& source : sources) {
    const NamedSplit split = splits[source.name];
    if (split == kTrain) source.role = Source::kTraining;
    if (split == held_out) source.role = Source::kValidation;
  }
  journal.Say(absl::StrFormat("validation takes the %s for %s", listed ? "lists" : "folders",
                              held_out == kVal ? "val" : "test"));
  const auto unassigned = [](const Source& source) { return source.role == Source::kUnassigned; };
  if (const auto count = std::ranges::count_if(sources, unassigned); count > 0) {
    journal.Say(absl::StrFormat("note: %d clips are in neither split and left out, such as %s",
                                count, std::ranges::find_if(sources, unassigned)->name));
  }
  std::erase_if(sources, unassigned);
  return absl::OkStatus();
}

}  // namespace trainmark::video
