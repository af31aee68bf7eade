#include "tools/trainmark/results/series.h"

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "absl/strings/match.h"
#include "common/base/mapped_file.h"
#include "common/base/status.h"
#include "common/base/status_macros.h"
#include "common/formats/run_files.h"
#include "tools/trainmark/results/rules.h"

namespace trainmark::cli {
namespace {

constexpr std::string_view kNonRunFiles[] = {kCampaignFile, kSetAsideFolder, "report.html",
                                             "scaling.json"};

bool IsRunFolder(const Path& path) { return Exists(path / kConfigFile); }

// A run that died at once has no log lines, so it is recognized by its run folder or by a file name
// like result_0.txt.
absl::StatusOr<bool> IsTrainingRun(const Path& path) {
  if (IsRunFolder(path)) {
    TM_ASSIGN_OR_RETURN(const std::string config, ReadTextFile(path / kConfigFile));
    const std::string command = ListSettings(config).value("run.command", "");
    if (command.empty()) {
      return BadInput("%s is damaged: it has no run.command", (path / kConfigFile).string());
    }
    return command == "\"train\"";
  }
  if (std::error_code unreachable; !is_regular_file(path, unreachable)) return false;
  if (path.filename().string().starts_with("result_") && path.extension() == ".txt") return true;
  TM_ASSIGN_OR_RETURN(const MappedFile mapped, MappedFile::Open(path));
  return absl::StrContains(mapped.contents(), ":::MLLOG ");
}

void GroupByBenchmark(const Path& folder, std::vector<Run> runs, std::vector<Series>& found) {
  std::ranges::stable_sort(runs, {}, &Run::start_ms);
  const auto named = std::ranges::find_if(runs, [](auto& run) { return !run.benchmark.empty(); });
  const std::string usual = named == runs.end() ? "unnamed" : named->benchmark;
  std::map<std::string, std::vector<Run>> by_benchmark;
  for (Run& run : runs) {
    by_benchmark[run.benchmark.empty() ? usual : run.benchmark].push_back(std::move(run));
  }
  for (auto& [benchmark, some] : by_benchmark) {
    found.push_back({folder, benchmark, std::move(some)});
  }
}

struct Search {
  absl::Status Walk(const Path& folder) {
    if (IsFolder(folder / "results") && IsFolder(folder / "systems"))
      return Walk(folder / "results");
    if (Exists(folder / kMllogFile) && Exists(folder / kMetricsFile)) {
      return BadInput("the run folder %s lacks its %s", folder.string(), kConfigFile);
    }
    TM_ASSIGN_OR_RETURN(auto entries, ListFolder(folder));
    // Visit symbolic links last, so that a link such as `latest` is skipped in favour of its
    // target.
    std::ranges::stable_partition(entries, [](const auto& entry) { return !entry.is_symlink(); });
    std::vector<Run> runs;
    for (const Path& path : entries) {
      if (std::ranges::count(kNonRunFiles, path.filename().string()) > 0) continue;
      if (Exists(path) && !seen.insert(canonical(path)).second) continue;
      if (IsFolder(path) && !IsRunFolder(path)) {
        TM_RETURN_IF_ERROR(Walk(path));
        continue;
      }
      TM_ASSIGN_OR_RETURN(const bool is_run, IsTrainingRun(path));
      if (is_run) {
        TM_ASSIGN_OR_RETURN(runs.emplace_back(), Run::Read(path));
      } else {
        notes << "note: " << path.string() << " is left out, since it has no MLPerf log\n";
      }
    }
    GroupByBenchmark(folder, std::move(runs), found);
    return absl::OkStatus();
  }

  std::ostream& notes;
  std::vector<Series>& found;
  std::set<Path> seen;
};

}  // namespace

absl::StatusOr<std::vector<Series>> FindSeries(const Path& path,
                                               std::span<const OfficialBenchmark> benchmarks,
                                               std::ostream& notes) {
  std::vector<Series> found;
  if (!Exists(path)) return BadInput("%s does not exist", path.string());
  if (IsFolder(path) && !IsRunFolder(path)) {
    Search search = {notes, found, {canonical(path)}};
    TM_RETURN_IF_ERROR(search.Walk(path));
  } else {
    TM_ASSIGN_OR_RETURN(const bool is_run, IsTrainingRun(path));
    if (is_run) {
      TM_ASSIGN_OR_RETURN(Run run, Run::Read(path));
      GroupByBenchmark(path, {std::move(run)}, found);
    }
  }
  if (found.empty()) return BadInput("%s holds no MLPerf log of a training run", path.string());
  for (Series& series : found) {
    series.official = FindOfficial(benchmarks, series.benchmark);
    for (Run& run : series.runs) run.official = series.official;
  }
  return found;
}

absl::StatusOr<Series> FindOneSeries(const Path& path,
                                     std::span<const OfficialBenchmark> benchmarks,
                                     std::ostream& notes) {
  TM_ASSIGN_OR_RETURN(std::vector<Series> found, FindSeries(path, benchmarks, notes));
  if (found.size() == 1) return std::move(found[0]);
  return BadInput("%s holds runs of %s in %s and of %s in %s; name one run or campaign",
                  path.string(), found[0].benchmark, found[0].folder.string(), found[1].benchmark,
                  found[1].folder.string());
}

}  // namespace trainmark::cli
