#include "tools/trainmark/results/command.h"

#include <iostream>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "common/base/files.h"
#include "common/base/flags.h"
#include "common/base/status.h"
#include "common/base/status_macros.h"
#include "common/formats/json.h"
#include "tools/trainmark/installation.h"
#include "tools/trainmark/results/comparison.h"
#include "tools/trainmark/results/score.h"
#include "tools/trainmark/results/series.h"
#include "tools/trainmark/results/timing.h"
#include "tools/trainmark/subcommand.h"

namespace trainmark::cli {
namespace {

absl::StatusOr<Exit> CompareTwo(const Installation& installation, const Flags& flags) {
  TM_ASSIGN_OR_RETURN(const std::optional<double> threshold, flags.PercentAsFraction("threshold"));
  TM_ASSIGN_OR_RETURN(const Series a, FindOneSeries(NormalizedPath(flags.operands()[0]),
                                                    installation.benchmarks(), std::cerr));
  TM_ASSIGN_OR_RETURN(const Series b, FindOneSeries(NormalizedPath(flags.operands()[1]),
                                                    installation.benchmarks(), std::cerr));
  for (const Series* series : {&a, &b}) {
    for (const Run& run : series->runs) {
      if (TimingOf(run)) continue;
      std::cerr << "note: " << run.path.string() << " is left out: "
                << (run.failure.empty() ? "it was resumed, or has no summary" : run.failure)
                << "\n";
    }
  }
  TM_ASSIGN_OR_RETURN(const Comparison comparison,
                      Compare(a, b, threshold.value_or(0.05), flags.Has("unlike")));
  std::cout << (flags.Has("json") ? ToText(ToJson(comparison), 2) + "\n" : Describe(comparison));
  return SuccessIf(comparison.verdict != Comparison::kRegression);
}

}  // namespace

absl::StatusOr<Exit> PrintScores(const Installation& installation, const Path& path,
                                 const Flags& flags) {
  TM_ASSIGN_OR_RETURN(const std::vector<Series> all,
                      FindSeries(path, installation.benchmarks(), std::cerr));
  Json results = Json::array();
  bool success = true;
  for (const Series& series : all) {
    TM_ASSIGN_OR_RETURN(const Score score, ScoreOf(series));
    results.push_back(ToJson(series, score));
    success &= score.minutes.has_value();
    if (!flags.Has("json")) std::cout << Describe(series, score);
  }
  if (flags.Has("json")) std::cout << ToText({{"results", results}}, 2) << "\n";
  return SuccessIf(success);
}

Subcommand ScoreCommand() {
  static constexpr Flag kFlags[] = {kJsonFlag};
  return {.name = "score",
          .help = "print MLPerf's score of the runs or logs in a folder",
          .flags = kFlags,
          .run =
              [](const Installation& installation, const Flags& flags) {
                return PrintScores(installation, NormalizedPath(flags.operands()[0]), flags);
              },
          .operands = "DIR",
          .example = "runs/five"};
}

Subcommand CompareCommand() {
  static constexpr Flag kFlags[] = {
      {"threshold", "PERCENT", "of A's time, past which B has regressed (default: 5)"},
      {"unlike", "", "compare runs of different recipes or data all the same"},
      kJsonFlag};
  return {.name = "compare",
          .help = "explain the gap between two runs or campaigns",
          .flags = kFlags,
          .run = CompareTwo,
          .operands = "A B",
          .example = "runs/old runs/new"};
}

}  // namespace trainmark::cli
