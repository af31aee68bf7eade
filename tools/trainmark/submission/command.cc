#include "tools/trainmark/submission/command.h"

#include <sys/stat.h>

#include <algorithm>
#include <iostream>
#include <set>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "common/base/files.h"
#include "common/base/flags.h"
#include "common/base/status.h"
#include "common/base/status_macros.h"
#include "common/formats/json.h"
#include "tools/trainmark/installation.h"
#include "tools/trainmark/results/series.h"
#include "tools/trainmark/subcommand.h"
#include "tools/trainmark/submission/submission.h"

namespace trainmark::cli {
namespace {

absl::Status Write(const Submission& submission, const Path& out) {
  std::set<Path> trees;
  for (const auto& [path, contents] : submission.files) trees.insert(*path.begin());
  for (const Path& tree : trees) {
    if (Exists(out / tree))
      return BadInput("%s exists; choose another --out", (out / tree).string());
  }
  // Write to a staging folder and rename, so that a partial tree cannot be mistaken for a
  // submission.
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
    TM_ASSIGN_OR_RETURN(std::vector<Series> some,
                        FindSeries(NormalizedPath(operand), installation.benchmarks(), std::cerr));
    std::ranges::move(some, std::back_inserter(all));
  }
  SubmissionRequest request = {flags.Text("org"), flags.Text("system"), flags.Text("ruleset"), "",
                               installation.benchmarks()};
  TM_ASSIGN_OR_RETURN(request.source_archive, ReadFile(installation.SourceArchive()));
  TM_ASSIGN_OR_RETURN(const Submission submission, Assemble(all, request));
  const Path out = NormalizedPath(flags.Text("out"));
  TM_RETURN_IF_ERROR(Write(submission, out));
  for (const std::string& warning : submission.warnings)
    std::cerr << "warning: " << warning << "\n";
  Json to_fill = Json::object();
  std::string text =
      absl::StrFormat("packaged for ruleset %s in %s\n", submission.ruleset, out.string());
  for (const Json& result : submission.results) {
    absl::StrAppendFormat(&text, "  %s: %.6g minutes%s\n", result.value("folder", ""),
                          result.value("score_minutes", 0.0),
                          result["unscored_because"].empty() ? "" : "  (not eligible)");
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
  return Exit::kSuccess;
}

}  // namespace

Subcommand PackageCommand() {
  static constexpr Flag kFlags[] = {
      {"org", "NAME", "the submitter"},
      {"out", "DIR", "the tree is made in DIR/NAME"},
      {"system", "NAME", "default: each campaign's submission.platform"},
      {"ruleset", "VERSION", "default: the newest that has all the benchmarks"},
      kJsonFlag};
  return {.name = "package",
          .help = "make a submission of campaigns",
          .flags = kFlags,
          .run = Package,
          .operands = "DIR...",
          .example = "runs/five --org=Acme --system=rack7 --out=submission"};
}

}  // namespace trainmark::cli
