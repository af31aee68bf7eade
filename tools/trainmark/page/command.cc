#include "tools/trainmark/page/command.h"

#include <iostream>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "common/base/files.h"
#include "common/base/flags.h"
#include "common/base/status.h"
#include "common/base/status_macros.h"
#include "common/formats/json.h"
#include "tools/trainmark/installation.h"
#include "tools/trainmark/page/html.h"
#include "tools/trainmark/page/training_report.h"
#include "tools/trainmark/results/score.h"
#include "tools/trainmark/results/series.h"
#include "tools/trainmark/subcommand.h"

namespace trainmark::cli {
namespace {

absl::StatusOr<Exit> Report(const Installation& installation, const Flags& flags) {
  TM_ASSIGN_OR_RETURN(const Series series, FindOneSeries(NormalizedPath(flags.operands()[0]),
                                                         installation.benchmarks(), std::cerr));
  TM_ASSIGN_OR_RETURN(const Score score, ScoreOf(series));
  TM_ASSIGN_OR_RETURN(const std::string page, TrainingReport(series, score));
  const Path beside = IsFolder(series.folder) ? series.folder : series.folder.parent_path();
  Path file = flags.Has("out") ? NormalizedPath(flags.Text("out")) : beside;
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
  return Exit::kSuccess;
}

}  // namespace

Subcommand ReportCommand() {
  static constexpr Flag kFlags[] = {{"out", "FILE", "default: report.html in DIR"}, kJsonFlag};
  return {.name = "report",
          .help = "write a page about a run or a campaign",
          .flags = kFlags,
          .run = Report,
          .operands = "DIR",
          .example = "runs/five"};
}

}  // namespace trainmark::cli
