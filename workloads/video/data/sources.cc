#include "workloads/video/data/sources.h"

#include <algorithm>
#include <cstdint>
#include <optional>
#include <span>

#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "common/base/folder_walk.h"
#include "common/base/status.h"
#include "common/base/status_macros.h"
#include "common/data/clutter.h"

namespace trainmark::video {
namespace {

constexpr std::string_view kPickle = "traj_data.pkl";
constexpr std::string_view kVideoEndings[] = {".3gp", ".avi", ".flv", ".gif",  ".m2ts", ".m4v",
                                              ".mkv", ".mov", ".mp4", ".mpeg", ".mpg",  ".mts",
                                              ".mxf", ".ogv", ".ts",  ".webm", ".wmv",  ".y4m"};

std::string Lower(const Path& path) { return absl::AsciiStrToLower(path.string()); }

bool EndsInOneOf(const Path& file, std::span<const std::string_view> endings) {
  return std::ranges::count(endings, Lower(file.extension())) > 0;
}

// Returns the number at the end of an image's name, or -1 if the file is not a numbered image.
int64_t FrameNumber(const Path& file) {
  const std::string stem = file.stem();
  int64_t number = 0;
  const bool numbered =
      absl::SimpleAtoi(stem.substr(stem.find_last_not_of("0123456789") + 1), &number);
  return numbered && HasImageEnding(file.native()) ? number : -1;
}

struct FolderContents {
  std::vector<Path> folders, videos, frames, pickles, tables, others;
};

absl::StatusOr<FolderContents> ClassifyEntries(const Path& folder) {
  TM_ASSIGN_OR_RETURN(const auto entries, ListFolder(folder));
  FolderContents contents;
  for (const std::filesystem::directory_entry& entry : entries) {
    const Path& path = entry.path();
    const std::string name = Lower(path.filename());
    const bool table = name.ends_with(".csv") || name.ends_with(".tsv") || name == "poses.txt";
    // Microsoft Office keeps a lock file named "~$..." beside an open file.
    if ((IsClutter(name, IsFolder(path)) && !table) || name == kListsFolder ||
        name.starts_with("~$"))
      continue;
    (IsFolder(path)                     ? contents.folders
     : EndsInOneOf(path, kVideoEndings) ? contents.videos
     : FrameNumber(path) >= 0           ? contents.frames
     : name == kPickle                  ? contents.pickles
     : table                            ? contents.tables
                                        : contents.others)
        .push_back(path);
  }
  return contents;
}

// In a folder without poses, numbered images count as thumbnails rather than as a trajectory if
// they lie beside videos, or if their numbers have wide gaps.
bool IsTrajectory(const FolderContents& contents) {
  if (!contents.pickles.empty()) return true;
  if (contents.frames.size() < 2) return false;
  const auto [first, last] = std::ranges::minmax(contents.frames, {}, FrameNumber);
  const bool dense = FrameNumber(last) - FrameNumber(first) < 2 * std::ssize(contents.frames);
  if (contents.videos.empty()) return dense || !contents.tables.empty();
  return !contents.tables.empty() && contents.frames.size() > contents.videos.size();
}

absl::StatusOr<Source> Trajectory(const Path& folder, const FolderContents& contents) {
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

absl::Status Walk(const Path& folder, const FolderWalk& walk, std::vector<Source>& sources,
                  std::vector<Path>& unused) {
  TM_ASSIGN_OR_RETURN(const FolderContents contents, ClassifyEntries(folder));
  if (IsTrajectory(contents)) {
    TM_ASSIGN_OR_RETURN(sources.emplace_back(), Trajectory(folder, contents));
    unused.insert(unused.end(), contents.videos.begin(), contents.videos.end());
  } else {
    for (const Path& video : contents.videos) sources.push_back({.path = video});
    unused.insert(unused.end(), contents.frames.begin(), contents.frames.end());
    unused.insert(unused.end(), contents.tables.begin(), contents.tables.end());
  }
  unused.insert(unused.end(), contents.others.begin(), contents.others.end());
  for (const Path& inner : contents.folders) {
    TM_ASSIGN_OR_RETURN(const std::optional<FolderWalk> deeper, walk.Enter(inner));
    if (deeper) TM_RETURN_IF_ERROR(Walk(inner, *deeper, sources, unused));
  }
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<std::vector<Source>> FindSources(const Path& data, Journal& journal) {
  if (!Exists(data)) return BadInput("%s does not exist", data.string());
  if (!IsFolder(data)) return std::vector<Source>{{.name = data.filename(), .path = data}};
  std::vector<Source> sources;
  std::vector<Path> unused;
  TM_RETURN_IF_ERROR(Walk(data, FolderWalk(data), sources, unused));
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

}  // namespace trainmark::video
