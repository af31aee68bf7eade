#include "workloads/video/data/sources.h"

#include <algorithm>
#include <cstdint>
#include <map>
#include <span>

#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_split.h"
#include "common/base/status.h"
#include "common/base/status_macros.h"
#include "common/data/image_files.h"

namespace trainmark::video {
namespace {

constexpr std::string_view kListsFolder = "data_splits";
constexpr std::string_view kPickle = "traj_data.pkl";
constexpr std::string_view kImageEndings[] = {".jpeg", ".jpg", ".png"};
constexpr std::string_view kVideoEndings[] = {".3gp", ".avi", ".flv", ".gif",  ".m2ts", ".m4v",
                                              ".mkv", ".mov", ".mp4", ".mpeg", ".mpg",  ".mts",
                                              ".mxf", ".ogv", ".ts",  ".webm", ".wmv",  ".y4m"};

std::string Lower(const Path& path) { return absl::AsciiStrToLower(path.string()); }

bool EndsInOneOf(const Path& file, std::span<const std::string_view> endings) {
  return std::ranges::count(endings, Lower(file.extension())) > 0;
}

// The number that ends an image's name, or -1.
int64_t FrameNumber(const Path& file) {
  const std::string stem = file.stem();
  int64_t number = 0;
  const bool numbered =
      absl::SimpleAtoi(stem.substr(stem.find_last_not_of("0123456789") + 1), &number);
  return numbered && EndsInOneOf(file, kImageEndings) ? number : -1;
}

struct Contents {
  std::vector<Path> folders, videos, frames, pickles, tables, others;
};

absl::StatusOr<Contents> Sort(const Path& folder) {
  TM_ASSIGN_OR_RETURN(const auto entries, ListFolder(folder));
  Contents contents;
  for (const std::filesystem::directory_entry& entry : entries) {
    const Path& path = entry.path();
    const bool table = Lower(path.extension()) == ".csv";
    if ((IsClutter(entry) && !table) || path.filename() == kListsFolder) continue;
    (IsFolder(path)                      ? contents.folders
     : EndsInOneOf(path, kVideoEndings)  ? contents.videos
     : FrameNumber(path) >= 0            ? contents.frames
     : Lower(path.filename()) == kPickle ? contents.pickles
     : table                             ? contents.tables
                                         : contents.others)
        .push_back(path);
  }
  return contents;
}

absl::StatusOr<Source> Trajectory(const Path& folder, const Contents& contents) {
  Source source = {.path = folder, .frames = contents.frames};
  std::ranges::stable_sort(source.frames, {}, FrameNumber);
  for (size_t i = 1; i < source.frames.size(); ++i) {
    if (FrameNumber(source.frames[i]) == FrameNumber(source.frames[i - 1]) + 1) continue;
    return BadInput("%s follows %s; a trajectory's frames need consecutive numbers",
                    source.frames[i].string(), source.frames[i - 1].filename().string());
  }
  const std::vector<Path>& poses = contents.pickles.empty() ? contents.tables : contents.pickles;
  if (poses.size() > 1) {
    return BadInput("either %s or %s could hold the poses; keep one", poses[0].string(),
                    poses[1].filename().string());
  }
  if (!poses.empty()) source.poses = poses[0];
  if (source.frames.empty()) return BadInput("%s has no frames beside it", poses[0].string());
  return source;
}

absl::Status Walk(const Path& folder, std::vector<Source>& sources, std::vector<Path>& unused) {
  TM_ASSIGN_OR_RETURN(const Contents contents, Sort(folder));
  // Numbered images beside videos are their thumbnails.
  if (!contents.pickles.empty() || (!contents.frames.empty() && contents.videos.empty())) {
    TM_ASSIGN_OR_RETURN(sources.emplace_back(), Trajectory(folder, contents));
  } else {
    for (const Path& video : contents.videos) sources.push_back({.path = video});
    unused.insert(unused.end(), contents.frames.begin(), contents.frames.end());
    unused.insert(unused.end(), contents.tables.begin(), contents.tables.end());
  }
  unused.insert(unused.end(), contents.others.begin(), contents.others.end());
  for (const Path& inner : contents.folders) TM_RETURN_IF_ERROR(Walk(inner, sources, unused));
  return absl::OkStatus();
}

Source::Use UseOf(const Path& split) {
  const std::string name = Lower(split);
  if (name == "train") return Source::kTraining;
  return name == "val" || name == "test" ? Source::kValidation : Source::kUnassigned;
}

absl::Status ApplyList(const Path& split, const std::map<std::string, Source*>& by_name) {
  const Path list = split / "traj_names.txt";
  TM_ASSIGN_OR_RETURN(const std::string text, ReadTextFile(list));
  for (const std::string_view line :
       absl::StrSplit(text, absl::ByAnyChar("\r\n"), absl::SkipWhitespace())) {
    const std::string name = split.parent_path().filename() / absl::StripAsciiWhitespace(line);
    if (!by_name.contains(name)) {
      return BadInput("%s lists %s, and --data has no such trajectory", list.string(), name);
    }
    const Source::Use use = UseOf(split.filename());
    const Source::Use before = std::exchange(by_name.at(name)->use, use);
    if (before != Source::kUnassigned && before != use) {
      return BadInput("%s lists %s, and so does another split", list.string(), name);
    }
  }
  return absl::OkStatus();
}

absl::Status ApplyLists(const Path& lists, std::vector<Source>& sources) {
  std::map<std::string, Source*> by_name;
  for (Source& source : sources) by_name[source.name] = &source;
  TM_ASSIGN_OR_RETURN(const Contents sets, Sort(lists));
  for (const Path& set : sets.folders) {
    TM_ASSIGN_OR_RETURN(const Contents splits, Sort(set));
    for (const Path& split : splits.folders) {
      if (UseOf(split.filename()) == Source::kUnassigned) continue;
      TM_RETURN_IF_ERROR(ApplyList(split, by_name));
    }
  }
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<std::vector<Source>> FindSources(const Path& data, Journal& journal) {
  if (!Exists(data)) return BadInput("%s does not exist", data.string());
  if (!IsFolder(data)) return std::vector<Source>{{.name = data.filename(), .path = data}};
  std::vector<Source> sources;
  std::vector<Path> unused;
  TM_RETURN_IF_ERROR(Walk(data, sources, unused));
  if (!unused.empty()) {
    journal.Say(absl::StrFormat("note: %d files belong to no video or trajectory, such as %s",
                                unused.size(), unused[0].string()));
  }
  if (sources.empty()) {
    return BadInput("%s holds no video file, and no folder of numbered images", data.string());
  }
  for (Source& source : sources) {
    source.name =
        source.path == data ? canonical(data).filename() : source.path.lexically_relative(data);
  }
  std::ranges::sort(sources, {}, &Source::name);
  return sources;
}

absl::Status AssignUses(const Path& data, std::vector<Source>& sources, Journal& journal) {
  if (IsFolder(data / kListsFolder)) {
    TM_RETURN_IF_ERROR(ApplyLists(data / kListsFolder, sources));
  } else {
    for (Source& source : sources) {
      if (source.path != data) source.use = UseOf(*Path(source.name).begin());
    }
  }
  const auto unassigned = [](const Source& source) { return source.use == Source::kUnassigned; };
  const auto count = std::ranges::count_if(sources, unassigned);
  if (count == 0 || count == std::ssize(sources)) return absl::OkStatus();
  journal.Say(absl::StrFormat("note: %d clips are in no split and left out, such as %s", count,
                              std::ranges::find_if(sources, unassigned)->name));
  std::erase_if(sources, unassigned);
  return absl::OkStatus();
}

}  // namespace trainmark::video
