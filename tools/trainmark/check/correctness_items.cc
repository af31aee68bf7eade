#include "tools/trainmark/check/correctness_items.h"

#include <algorithm>
#include <chrono>
#include <string>
#include <string_view>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "common/base/files.h"
#include "common/base/process.h"
#include "common/base/status_macros.h"
#include "common/formats/json.h"
#include "common/formats/json_parser.h"
#include "tools/trainmark/accept/verdict.h"

namespace trainmark::cli {
namespace {

// Returns an empty object if the file is missing or truncated.
Json ReadJson(const Path& file) {
  const Json json = ParseJson(ReadFile(file).value_or("")).value_or(nullptr);
  return json.is_object() ? json : Json::object();
}

// GoogleTest lists "Suite." and then "  Test" or "  Test/parameter", each perhaps with a comment.
absl::StatusOr<std::vector<std::string>> ListTests(const Command& tests) {
  const Command list = tests.With({"--gtest_list_tests", "--gtest_filter=*"});
  TM_ASSIGN_OR_RETURN(const ProcessResult ending, RunProcess(list, std::chrono::minutes(2)));
  std::vector<std::string> names;
  std::string_view suite;
  for (const std::string_view line : absl::StrSplit(ending.output, '\n', absl::SkipEmpty())) {
    if (!line.starts_with("  ")) {
      suite = line.substr(0, line.find(' '));
      continue;
    }
    const std::string name = absl::StrCat(suite, line.substr(2, line.find_first_of(" /", 2) - 2));
    if (names.empty() || names.back() != name) names.push_back(name);
  }
  if (ending.failure.empty() && !names.empty()) return names;
  return absl::InternalError("the tests cannot be listed: " + FailureOf(ending).detail);
}

Result JudgeTest(const ProcessResult& ending, const Path& folder) {
  Result result = {Verdict::kFailed, "no test ran"};
  Json report = ReadJson(folder / "tests.json");
  for (Json& suite : report["testsuites"]) {
    for (Json& test : suite["testsuite"]) {
      if (test.contains("failures")) {
        const std::string text = test["failures"][0]["failure"];
        return {Verdict::kFailed, absl::StrJoin(absl::StrSplit(text, '\n'), " ")};
      }
      if (test["result"] == "COMPLETED") {
        result = {Verdict::kPassed, test.value("detail", "")};
      } else if (result.verdict != Verdict::kPassed) {
        result = {Verdict::kSkipped, LastOutputLine({.output = test["skipped"][0]["message"]})};
      }
    }
  }
  return ending.failure.empty() ? result : FailureOf(ending);
}

Item TestItem(const Command& tests, const std::string& name) {
  const auto command = [=](const Path& folder) {
    return tests.With({absl::StrFormat("--gtest_filter=%s:%s/*", name, name),
                       "--gtest_output=json:" + (folder / "tests.json").string()});
  };
  return {name, command, JudgeTest};
}

Result JudgeTraining(const ProcessResult& ending, const Path& folder) {
  if (!ending.failure.empty()) return FailureOf(ending);
  Json summary = ReadJson(folder / "run/summary.json");
  if (summary["target_met"] != true) return {Verdict::kFailed, "it did not meet its target"};
  const Json& paths = summary["fast_paths"];
  // Unlike `steps`, this counts those that a run takes while the metrics that end it are computed.
  const Json& taken = summary["steps_taken"];
  if (std::ranges::count(paths, "graph") > 0 && summary["graph_replays"] != taken) {
    return {Verdict::kFailed, absl::StrFormat("the graph took %s of %s steps",
                                              ToText(summary["graph_replays"]), ToText(taken))};
  }
  // Training continues without a fast path that failed to qualify, but the check must fail, unless
  // the path was merely slower.
  Result result = {
      Verdict::kPassed,
      absl::StrFormat("met its target in %s steps with %s", ToText(summary["steps"]),
                      paths.empty() ? "no fast path"
                                    : absl::StrJoin(paths.get<std::vector<std::string>>(), ", ")),
      {{"metrics", summary["metrics"]},
       {"fast_paths", paths},
       {"qualification", summary["qualification"]}}};
  for (const Json& rejection : summary["qualification"]["rejected"]) {
    if (rejection["cause"] != "slower") result.verdict = Verdict::kFailed;
    result.detail = absl::StrFormat("%s did not qualify (%s): %s; %s", rejection.value("path", ""),
                                    rejection.value("cause", ""), rejection.value("evidence", ""),
                                    result.detail);
  }
  return result;
}

Result JudgeProfile(const ProcessResult& ending, const Path& folder, bool on_gpu) {
  if (!ending.failure.empty()) return FailureOf(ending);
  int steps = 0;
  int kernels = 0;
  Json trace = ReadJson(folder / "run/profile/rank-0.json");
  for (Json& event : trace["traceEvents"]) {
    steps += event["name"] == "step" && event["cat"] == "user_annotation";
    kernels += event["cat"] == "kernel";
  }
  return {steps > 0 && (kernels > 0 || !on_gpu) ? Verdict::kPassed : Verdict::kFailed,
          absl::StrFormat("the trace has %d steps and %d GPU kernels", steps, kernels)};
}

// On a CPU the check tests the code and not the machine, so speed does not count.
Result JudgeAcceptance(const ProcessResult& ending, const Path& folder, bool on_gpu) {
  Json report = ReadJson(folder / "accept/verdict.json");
  if (!report.contains("verdict")) return FailureOf(ending);
  for (const Json& finding : report["findings"]) {
    const std::string cause = finding["cause"];
    if (on_gpu || !(cause.starts_with("slow_") || cause == "contended")) {
      return {Verdict::kFailed, absl::StrFormat("%s on rank %s: %s", cause, ToText(finding["rank"]),
                                                finding.value("evidence", ""))};
    }
  }
  for (const std::string doubt : report["doubts"]) {
    if (on_gpu && !absl::StrContains(doubt, accept::kNoPublishedFigures))
      return {Verdict::kFailed, doubt};
  }
  return {Verdict::kPassed, "its verdict is " + report.value("verdict", ""),
          report["workloads"][0]};
}

Item AcceptanceItem(bool on_gpu) {
  const auto command = [=](const Path& folder) {
    const Command accept = {{ThisProgram(), "accept", "--out=" + (folder / "accept").string()}};
    if (on_gpu) return accept.With({"--device=cuda"});
    return accept.With({"--device=cpu", "--", "probe.seconds=1"});
  };
  const auto judge = [=](const ProcessResult& ending, const Path& folder) {
    return JudgeAcceptance(ending, folder, on_gpu);
  };
  return {"accept", command, judge, /*runs_alone=*/true};
}

void AddRuns(const WorkloadProgram& workload, int gpus, std::vector<Item>& items) {
  const auto add = [&](std::string_view name, const std::vector<std::string>& words, auto judge) {
    const auto command = [=, program = workload.program](const Path& folder) {
      Command run = {{program, "--preset=tiny", "--seed=1", "--out=" + (folder / "run").string(),
                      gpus > 0 ? "--device=cuda" : "--device=cpu"}};
      // Give the run its own cache, so that it qualifies its fast paths again.
      run.words.push_back("--cache=" + (folder / "cache").string());
      if (gpus == 0) run.words.emplace_back("fast_paths.emulate_gpu=true");
      return run.With(words);
    };
    items.push_back({absl::StrCat(workload.description.name, "/tiny.", name), command, judge});
  };
  add("Default", {}, JudgeTraining);
  add("AllFastPaths", {"kernels=all"}, JudgeTraining);
  add("TwoGlooRanks", {"--nproc=2", "distributed.backend=gloo"}, JudgeTraining);
  if (gpus > 1) {
    add("TwoNcclRanks", {"--nproc=2"}, JudgeTraining);
    add("TwoNcclRanksAllFastPaths", {"--nproc=2", "kernels=all"}, JudgeTraining);
  }
  add("Profile", {"bench", "--profile", "--max_steps=2", "profile.steps=2", "kernels=all"},
      [=](const ProcessResult& ending, const Path& folder) {
        return JudgeProfile(ending, folder, gpus > 0);
      });
}

}  // namespace

absl::StatusOr<std::vector<Item>> CorrectnessItems(const Installation& installation, int gpus) {
  TM_ASSIGN_OR_RETURN(Command tests, installation.WithLibTorch("gpu_tests"));
  tests.environment["TRAINMARK_TEST_GPUS"] = absl::StrCat(gpus);
  TM_ASSIGN_OR_RETURN(const std::vector<std::string> names, ListTests(tests));
  std::vector<Item> items = {AcceptanceItem(gpus > 0)};
  for (const WorkloadProgram& workload : installation.workloads()) {
    AddRuns(workload, gpus, items);
  }
  for (const std::string& name : names) items.push_back(TestItem(tests, name));
  return items;
}

}  // namespace trainmark::cli
