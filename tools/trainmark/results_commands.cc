// The commands that lead from runs to a submission, a report and a comparison.

#include <sys/stat.h>

#include <iostream>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "absl/strings/str_join.h"
#include "common/base/status.h"
#include "common/base/status_macros.h"
#include "common/train/arguments.h"
#include "tools/trainmark/campaign.h"
#include "tools/trainmark/commands.h"
#include "tools/trainmark/page/html.h"
#include "tools/trainmark/page/training_report.h"
#include "tools/trainmark/results/comparison.h"
#include "tools/trainmark/results/score.h"
#include "tools/trainmark/results/series.h"
#include "tools/trainmark/submission/submission.h"

namespace trainmark::cli {
namespace {

constexpr Flag kJson = {"json", "", "print one JSON object"};

Path PathOf(std::string_view text) {
  const Path path = ParsePath(text).lexically_normal();
  return path.has_filename() ? path : path.parent_path();
}

absl::StatusOr<Exit> PrintScores(const Path& path, const Flags& flags) {
  TM_ASSIGN_OR_RETURN(const std::vector<Series> all, FindSeries(path, std::cerr));
  Json results = Json::array();
  bool well = true;
  for (const Series& series : all) {
    TM_ASSIGN_OR_RETURN(const Score score, ScoreOf(series));
    results.push_back(ToJson(series, score));
    well &= score.minutes.has_value();
    if (!flags.Has("json")) std::cout << Describe(series, score);
  }
  if (flags.Has("json")) std::cout << ToText({{"results", results}}, 2) << "\n";
  return WellIf(well);
}

absl::StatusOr<Exit> Campaign(const Installation& installation, const Flags& flags) {
  if (!flags.Has("out")) return BadInput("campaign needs --out, its folder");
  CampaignRequest request = {.folder = PathOf(flags.Text("out")),
                             .workload = flags.Text("workload"),
                             .arguments = flags.passed_on(),
                             .keeps_cache = flags.Has("keep_cache"),
                             .scheduler_flushes = flags.Has("scheduler_flushes")};
  TM_ASSIGN_OR_RETURN(request.launcher, flags.Words("launcher"));
  TM_ASSIGN_OR_RETURN(request.runs, flags.Count("runs", 0));
  TM_RETURN_IF_ERROR(RunCampaign(request, installation, flags.Has("json") ? std::cerr : std::cout));
  TM_ASSIGN_OR_RETURN(const Exit scored, PrintScores(request.folder, flags));
  // Fewer runs than a score takes may be just what was asked for.
  TM_ASSIGN_OR_RETURN(const Series series, FindOneSeries(request.folder, std::cerr));
  return WellIf(scored == Exit::kWell || std::ranges::all_of(series.runs, [](const Run& run) {
                  return run.summary.value("status", "") == "success";
                }));
}

absl::Status Write(const Submission& submission, const Path& out) {
  std::set<Path> trees;
  for (const auto& [path, contents] : submission.files) trees.insert(*path.begin());
  for (const Path& tree : trees) {
    if (Exists(out / tree))
      return BadInput("%s exists; choose another --out", (out / tree).string());
  }
  // Half a tree would look like a submission.
  const Path stage = out / ".unfinished-package";
  TM_RETURN_IF_ERROR(RemoveRecursively(stage));
  for (const auto& [path, contents] : submission.files) {
    TM_RETURN_IF_ERROR(CreateFolder((stage / path).parent_path()));
    TM_RETURN_IF_ERROR(WriteFileAtomically(stage / path, contents));
    if (path.extension() == ".sh") chmod((stage / path).c_str(), 0755);
  }
  for (const Path& tree : trees) TM_RETURN_IF_ERROR(Rename(stage / tree, out / tree));
  return RemoveRecursively(stage);
}

absl::StatusOr<Exit> Package(const Installation& installation, const Flags& flags) {
  if (!flags.Has("org") || !flags.Has("out")) return BadInput("package needs --org and --out");
  std::vector<Series> all;
  for (const std::string& operand : flags.operands()) {
    TM_ASSIGN_OR_RETURN(std::vector<Series> some, FindSeries(PathOf(operand), std::cerr));
    std::ranges::move(some, std::back_inserter(all));
  }
  SubmissionRequest request = {flags.Text("org"), flags.Text("system"), flags.Text("ruleset"), ""};
  TM_ASSIGN_OR_RETURN(request.source_archive, ReadFile(installation.SourceArchive()));
  TM_ASSIGN_OR_RETURN(const Submission submission, Assemble(all, request));
  const Path out = PathOf(flags.Text("out"));
  TM_RETURN_IF_ERROR(Write(submission, out));
  for (const std::string& warning : submission.warnings)
    std::cerr << "warning: " << warning << "\n";
  Json to_fill = Json::object();
  std::string text =
      absl::StrFormat("packaged for ruleset %s in %s\n", submission.ruleset, out.string());
  for (const Json& result : submission.results) {
    absl::StrAppendFormat(&text, "  %s: %.6g minutes%s\n", result.value("folder", ""),
                          result.value("score_minutes", 0.0),
                          result["unscored_because"].empty() ? "" : "  (unscored)");
  }
  for (const auto& [file, fields] : submission.left_to_fill) {
    to_fill[file] = fields;
    absl::StrAppend(&text, "fill in by hand, in ", file.string(), ":\n  ",
                    absl::StrJoin(fields, "\n  "), "\n");
  }
  const Json json = {{"folder", out.string()},
                     {"ruleset", submission.ruleset},
                     {"results", submission.results},
                     {"to_fill", to_fill},
                     {"warnings", submission.warnings}};
  std::cout << (flags.Has("json") ? ToText(json, 2) + "\n" : text);
  return Exit::kWell;
}

absl::StatusOr<Exit> Report(const Installation& /*installation*/, const Flags& flags) {
  TM_ASSIGN_OR_RETURN(const Series series, FindOneSeries(PathOf(flags.operands()[0]), std::cerr));
  TM_ASSIGN_OR_RETURN(const Score score, ScoreOf(series));
  TM_ASSIGN_OR_RETURN(const std::string page, TrainingReport(series, score));
  const Path beside = IsFolder(series.folder) ? series.folder : series.folder.parent_path();
  Path file = flags.Has("out") ? PathOf(flags.Text("out")) : beside;
  if (file.extension() != ".html" || IsFolder(file)) file /= "report.html";
  if (Exists(file) && !IsOwnPage(ReadFile(file).value_or(""))) {
    return BadInput("%s exists, and is no report of Trainmark's; choose another --out",
                    file.string());
  }
  TM_RETURN_IF_ERROR(CreateFolder(file.parent_path()));
  TM_RETURN_IF_ERROR(WriteFileAtomically(file, page));
  Json json = {{"report", file.string()}};
  json.update(ToJson(series, score));
  std::cout << (flags.Has("json") ? ToText(json, 2) : "the report is " + file.string()) << "\n";
  return Exit::kWell;
}

absl::StatusOr<Exit> CompareTwo(const Installation& /*installation*/, const Flags& flags) {
  TM_ASSIGN_OR_RETURN(const std::optional<double> threshold, flags.Share("threshold"));
  TM_ASSIGN_OR_RETURN(const Series a, FindOneSeries(PathOf(flags.operands()[0]), std::cerr));
  TM_ASSIGN_OR_RETURN(const Series b, FindOneSeries(PathOf(flags.operands()[1]), std::cerr));
  for (const Series* series : {&a, &b}) {
    for (const Run& run : series->runs) {
      if (run.seconds && run.summary.value("status", "") == "success") continue;
      std::cerr << "note: " << run.path.string()
                << " is left out: " << (run.failure.empty() ? "it has no summary" : run.failure)
                << "\n";
    }
  }
  TM_ASSIGN_OR_RETURN(const Comparison comparison,
                      Compare(a, b, threshold.value_or(0.05), flags.Has("unlike")));
  std::cout << (flags.Has("json") ? ToText(ToJson(comparison), 2) + "\n" : Describe(comparison));
  return WellIf(comparison.verdict != Comparison::kRegression);
}

}  // namespace

Subcommand CampaignCommand() {
  static constexpr Flag kFlags[] = {
      {"workload", "NAME", "what to train; words after -- go to it"},
      {"out", "DIR", "the campaign's folder. One that holds a campaign is continued"},
      {"launcher", "COMMAND", "what starts each run, such as 'srun --nodes=2 --ntasks-per-node=8'"},
      {"runs", "N", "default: as many as MLPerf asks for"},
      {"keep_cache", "", "do not try to drop the page cache before each run"},
      {"scheduler_flushes", "",
       "state that the scheduler flushes every host's page cache before each run"},
      kJson};
  return {.name = "campaign",
          .help = "check a configuration, and run it with new seeds",
          .flags = kFlags,
          .run = Campaign,
          .hint = kWorkloadHint};
}

Subcommand ScoreCommand() {
  static constexpr Flag kFlags[] = {kJson};
  return {"score", "MLPerf's score of the runs or logs in a folder", kFlags,
          [](const Installation&, const Flags& flags) {
            return PrintScores(PathOf(flags.operands()[0]), flags);
          },
          "DIR"};
}

Subcommand PackageCommand() {
  static constexpr Flag kFlags[] = {
      {"org", "NAME", "the submitter"},
      {"out", "DIR", "the tree is made in DIR/NAME"},
      {"system", "NAME", "default: each campaign's submission.platform"},
      {"ruleset", "VERSION", "default: the newest that has all the benchmarks"},
      kJson};
  return {"package", "make a submission of campaigns", kFlags, Package, "DIR..."};
}

Subcommand ReportCommand() {
  static constexpr Flag kFlags[] = {{"out", "FILE", "default: report.html in DIR"}, kJson};
  return {"report", "write a page about a run or a campaign", kFlags, Report, "DIR"};
}

Subcommand CompareCommand() {
  static constexpr Flag kFlags[] = {
      {"threshold", "PERCENT", "of A's time, past which B has regressed (default: 5)"},
      {"unlike", "", "compare runs of different recipes or data all the same"},
      kJson};
  return {"compare", "explain the gap between two runs or campaigns", kFlags, CompareTwo, "A B"};
}

}  // namespace trainmark::cli
