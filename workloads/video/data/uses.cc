#include "workloads/video/data/uses.h"

#include <algorithm>
#include <map>
#include <string>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/str_split.h"
#include "common/base/status.h"
#include "common/base/status_macros.h"

namespace trainmark::video {
namespace {

enum Split { kNone, kTrain, kVal, kTest };

// For each source, by its name.
using Splits = std::map<std::string, Split>;

Split SplitNamed(const Path& folder) {
  static const std::map<std::string, Split> names = {
      {"train", kTrain},    {"training", kTrain}, {"val", kVal},     {"valid", kVal},
      {"validation", kVal}, {"test", kTest},      {"testing", kTest}};
  const auto found = names.find(absl::AsciiStrToLower(folder.string()));
  return found == names.end() ? kNone : found->second;
}

absl::Status ApplyList(const Path& folder, Splits& splits) {
  const Path list = folder / "traj_names.txt";
  TM_ASSIGN_OR_RETURN(const std::string text, ReadTextFile(list));
  const Split split = SplitNamed(folder.filename());
  for (const std::string_view line : absl::StrSplit(text, '\n', absl::SkipWhitespace())) {
    const std::string name = folder.parent_path().filename() / absl::StripAsciiWhitespace(line);
    if (!splits.contains(name)) {
      return BadInput("%s lists %s, and --data has no such trajectory", list.string(), name);
    }
    if (const Split before = std::exchange(splits[name], split);
        before != kNone && before != split) {
      return BadInput("%s lists %s, and so does another split", list.string(), name);
    }
  }
  return absl::OkStatus();
}

absl::Status ApplyLists(const Path& data, Splits& splits, Journal& journal) {
  TM_ASSIGN_OR_RETURN(const auto sets, ListFolder(data / kListsFolder));
  for (const Path& set : sets) {
    if (!IsFolder(set)) continue;
    if (!IsFolder(data / set.filename())) {
      journal.Say(absl::StrFormat("note: there are lists for %s, but no such folder",
                                  set.filename().string()));
      continue;
    }
    TM_ASSIGN_OR_RETURN(const auto folders, ListFolder(set));
    for (const Path& folder : folders) {
      if (SplitNamed(folder.filename()) != kNone) TM_RETURN_IF_ERROR(ApplyList(folder, splits));
    }
  }
  return absl::OkStatus();
}

}  // namespace

absl::Status AssignUses(const Path& data, std::vector<Source>& sources, Journal& journal) {
  const bool listed = IsFolder(data / kListsFolder);
  Splits splits;
  for (const Source& source : sources) {
    Split& split = splits[source.name];
    for (const Path& folder : Path(source.name)) {
      if (!listed && split == kNone && source.path != data) split = SplitNamed(folder);
    }
  }
  if (listed) TM_RETURN_IF_ERROR(ApplyLists(data, splits, journal));
  const auto has = [&](Split split) {
    return std::ranges::any_of(splits, [&](const auto& entry) { return entry.second == split; });
  };
  if (!listed && !has(kTrain) && !has(kVal) && !has(kTest)) return absl::OkStatus();
  const Split held_out = has(kVal) ? kVal : kTest;
  for (Source& source : sources) {
    const Split split = splits[source.name];
    if (split == kTrain) source.use = Source::kTraining;
    if (split == held_out) source.use = Source::kValidation;
  }
  journal.Say(absl::StrFormat("validation takes the %s for %s", listed ? "lists" : "folders",
                              held_out == kVal ? "val" : "test"));
  const auto unassigned = [](const Source& source) { return source.use == Source::kUnassigned; };
  if (const auto count = std::ranges::count_if(sources, unassigned); count > 0) {
    journal.Say(absl::StrFormat("note: %d clips are in neither split and left out, such as %s",
                                count, std::ranges::find_if(sources, unassigned)->name));
  }
  std::erase_if(sources, unassigned);
  return absl::OkStatus();
}

}  // namespace trainmark::video
