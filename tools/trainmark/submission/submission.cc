#include "tools/trainmark/submission/submission.h"

#include <algorithm>
#include <set>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "common/base/status.h"
#include "common/base/status_macros.h"
#include "common/formats/benchmark.h"
#include "tools/trainmark/results/comparability.h"
#include "tools/trainmark/results/facts.h"
#include "tools/trainmark/results/rules.h"
#include "tools/trainmark/results/score.h"
#include "tools/trainmark/submission/scripts.h"
#include "tools/trainmark/submission/system_description.h"

namespace trainmark::cli {
namespace {

// Makes `name` safe as a folder name. MLPerf's checkers reject spaces and a leading dot, and treat
// a path as a glob pattern.
std::string FolderName(std::string name) {
  const auto unfit = [](unsigned char letter) {
    return absl::ascii_isascii(letter) && !absl::ascii_isalnum(letter) && letter != '-' &&
           letter != '.';
  };
  std::ranges::replace_if(name, unfit, '_');
  if (name.empty() || name[0] == '.' || name[0] == '-') name.insert(0, "_");
  return name;
}

absl::Status CheckName(std::string_view flag, const std::string& name) {
  if (name.empty() || name == FolderName(name)) return absl::OkStatus();
  return BadInput("--%s=%s cannot name a submission's folder; try %s", flag, name,
                  FolderName(name));
}

absl::StatusOr<std::string> ChooseRuleset(std::span<const Series> all,
                                          std::span<const OfficialBenchmark> known,
                                          const std::string& wanted) {
  std::vector<std::string> common;
  for (const OfficialBenchmark& benchmark : known)
    common.insert(common.end(), benchmark.rulesets.begin(), benchmark.rulesets.end());
  std::ranges::sort(common);
  std::set<std::string> choices;
  for (const Series& series : all) {
    const OfficialBenchmark* official = series.official;
    if (official == nullptr) continue;
    std::vector<std::string> rulesets = official->rulesets;
    const Run& run = RepresentativeRun(series);
    if (!run.has_folder() || run.log.Text("submission_division") != "closed") {
      rulesets.insert(rulesets.begin(), official->open_only_rulesets.begin(),
                      official->open_only_rulesets.end());
    }
    std::erase_if(common, [&](auto& one) { return std::ranges::count(rulesets, one) == 0; });
    choices.insert(absl::StrCat(official->name, " has ", absl::StrJoin(rulesets, ", ")));
  }
  if (!wanted.empty()) std::erase_if(common, [&](const std::string& one) { return one != wanted; });
  if (!common.empty()) return common.back();
  return BadInput("%s fits all the benchmarks: %s",
                  wanted.empty() ? "no ruleset" : "--ruleset=" + wanted + " is none that",
                  absl::StrJoin(choices, "; "));
}

absl::Status CheckClosed(const Series& series, const OfficialBenchmark& official) {
  std::vector<std::string> faults = IneligibilityReasons(series);
  std::map<Json, std::string> seeds;
  for (const Run& run : series.runs) {
    if (!run.failure.empty()) continue;
    const Json values = run.log.Values();
    if (faults.empty()) faults = LimitViolations(official, values);
    if (faults.empty() && !ReachesTarget(official, run.log)) {
      faults = {absl::StrCat(run.name(), " does not reach ", ToText(official.target))};
    }
    if (const auto [other, fresh] = seeds.emplace(values.value("seed", Json()), run.name());
        !fresh) {
      faults.push_back(absl::StrCat(run.name(), " has the seed of ", other->second));
    }
  }
  if (faults.empty()) return absl::OkStatus();
  return BadInput(
      "its logs say closed, and only runs with submission.division=open may be so:\n  %s",
      absl::StrJoin(faults, "\n  "));
}

absl::Status Check(const Series& series, const Score& score) {
  if (RepresentativeRun(series).log.Text("submission_benchmark").empty())
    return BadInput("its logs name no submission_benchmark");
  if (!score.minutes) return BadInput("it has no score: %s", score.no_score_reason);
  if (const int required = RunsRequired(series.benchmark, series.official);
      std::ssize(series.runs) != required) {
    return BadInput("it has %d runs, and a submission of %s has exactly %d", series.runs.size(),
                    series.benchmark, required);
  }
  TM_RETURN_IF_ERROR(CheckSameRecipeAndData(series));
  const OfficialBenchmark* official = series.official;
  const bool closed = RepresentativeRun(series).log.Text("submission_division") == "closed";
  return official != nullptr && closed ? CheckClosed(series, *official) : absl::OkStatus();
}

bool IsNeverBelowOne(const Run& run) {
  return run.failure.empty() && std::ranges::none_of(run.log.events, [](const LogEvent& event) {
           // Iterating over a JSON number yields the number itself, so this also handles a single
           // metric.
           return event.key == "eval_accuracy" &&
                  std::ranges::all_of(event.value, [](const Json& part) { return part < 1; });
         });
}

// Adds one system's results and its description to a submission.
class SystemFolder {
 public:
  SystemFolder(const SubmissionRequest& request, std::string name, Submission& submission)
      : request_(request), name_(std::move(name)), submission_(submission) {}

  absl::Status Add(const Series& series) {
    TM_ASSIGN_OR_RETURN(const Score score, ScoreOf(series));
    TM_RETURN_IF_ERROR(Check(series, score));
    const OfficialBenchmark* official = series.official;
    const Path root = request_.org + (official != nullptr ? "" : "-unofficial");
    const Path results = root / "results" / name_ / FolderName(series.benchmark);
    if (submission_.files.contains(results / "result_0.txt")) {
      return BadInput("%s has other runs of %s too; give each system its own submission.platform",
                      name_, series.benchmark);
    }
    for (size_t i = 0; i < series.runs.size(); ++i) {
      TM_ASSIGN_OR_RETURN(submission_.files[results / absl::StrCat("result_", i, ".txt")],
                          ReadFile(series.runs[i].log_file));
    }
    if (score.scaling_factor != 1) {
      submission_.files[results / "scaling.json"] =
          ToText({{"scaling_factor", score.scaling_factor}});
    }
    submission_.results.push_back({{"benchmark", series.benchmark},
                                   {"system", name_},
                                   {"official", official != nullptr},
                                   {"folder", results.string()},
                                   {"score_minutes", *score.minutes},
                                   {"unscored_because", IneligibilityReasons(series)}});
    return official != nullptr ? AddOfficial(series, *official) : absl::OkStatus();
  }

  void AddSystemDescription() const {
    if (representative_ == nullptr) return;
    const std::string notes =
        ineligible_.empty()
            ? ""
            : "UNSCORED, since they are not the benchmarks' recipes on their data: " +
                  absl::StrJoin(ineligible_, ", ");
    const SystemDescription system =
        DescribeSystem(*representative_, {request_.org, name_, submission_.ruleset, notes});
    const Path file = Path(request_.org) / "systems" / (name_ + ".json");
    submission_.files[file] = ToText(system.fields, 2) + "\n";
    submission_.left_to_fill[file] = system.left_to_fill;
    if (!system.from_this_machine) return;
    submission_.warnings.push_back(absl::StrCat("the runs did not record their hardware, so ",
                                                file.string(), " describes this machine"));
  }

 private:
  absl::Status AddOfficial(const Series& series, const OfficialBenchmark& official) {
    const Run& run = RepresentativeRun(series);
    if (representative_ == nullptr) representative_ = &run;
    const auto kind = [](const Run& one) {
      return Json{{"division", one.log.Text("submission_division")},
                  {"ranks", one.summary.value("world_size", Json())},
                  {"device", one.summary.value("device_name", Json())}};
    };
    for (const Difference& one : Differences(kind(*representative_), kind(run))) {
      if (one.a == "null" || one.b == "null") continue;
      return BadInput("its %s is %s, and that of %s is %s; give each its own submission.platform",
                      one.name, one.b, representative_->path.string(), one.a);
    }
    if (const std::string org = run.log.Text("submission_org"); FolderName(org) != request_.org) {
      submission_.warnings.push_back(
          absl::StrFormat("the logs of %s name the submitter %s; runs take it from submission.org",
                          series.folder.string(), ToText(org)));
    }
    const bool loss = official.target_is_upper_bound;
    if (!official.allows_perfect_accuracy &&
        !(loss && run.log.Text("submission_division") == "closed") &&
        std::ranges::any_of(series.runs, IsNeverBelowOne)) {
      submission_.warnings.push_back(absl::StrCat(
          "a log of ", series.folder.string(),
          loss ? " has no loss below 1, which the checker demands of an open run and no honest "
                 "run reaches; only closed runs of this benchmark pass it"
               : " has no accuracy below 1, which the checker refuses"));
    }
    if (!IneligibilityReasons(series).empty()) ineligible_.push_back(series.benchmark);
    const Path code = Path(request_.org) / "benchmarks" / official.name / "implementations";
    submission_.files[code / kImplementation / kSourceArchive] = request_.source_archive;
    TM_ASSIGN_OR_RETURN(const auto scripts, ScriptsFor(series, official, name_));
    for (const auto& [name, text] : scripts) submission_.files[code / name_ / name] = text;
    return absl::OkStatus();
  }

  const SubmissionRequest& request_;
  std::string name_;
  Submission& submission_;
  const Run* representative_ = nullptr;
  std::vector<std::string> ineligible_;
};

}  // namespace

absl::StatusOr<Submission> Assemble(std::span<const Series> all, const SubmissionRequest& request) {
  TM_RETURN_IF_ERROR(CheckName("org", request.org));
  TM_RETURN_IF_ERROR(CheckName("system", request.system));
  Submission submission;
  TM_ASSIGN_OR_RETURN(submission.ruleset, ChooseRuleset(all, request.benchmarks, request.ruleset));
  std::map<std::string, SystemFolder> systems;
  for (const Series& series : all) {
    const std::string name =
        request.system.empty()
            ? FolderName(RepresentativeRun(series).log.Text("submission_platform"))
            : request.system;
    SystemFolder& system = systems.try_emplace(name, request, name, submission).first->second;
    TM_RETURN_IF_ERROR(At(series.folder.string(), system.Add(series)));
  }
  for (const auto& [name, system] : systems) system.AddSystemDescription();
  return submission;
}

}  // namespace trainmark::cli
