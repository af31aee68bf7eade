#include "tools/trainmark/submission/scripts.h"

#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_replace.h"
#include "common/base/status_macros.h"
#include "common/formats/run_files.h"
#include "tools/trainmark/results/comparability.h"
#include "tools/trainmark/results/facts.h"
#include "tools/trainmark/results/run.h"
#include "tools/trainmark/results/score.h"

namespace trainmark::cli {
namespace {

constexpr std::string_view kScriptPrologue = R"script(#!/usr/bin/env bash
set -euo pipefail
here=$(dirname "$(readlink -f "$0")")
source=${TRAINMARK_SOURCE:-$PWD/trainmark}
)script";

// Quotes any text as a single shell word.
std::string Quote(std::string_view text) {
  return absl::StrCat("'", absl::StrReplaceAll(text, {{"'", "'\\''"}}), "'");
}

// Returns the value of a string setting, without its quotes and escapes.
std::string TextSetting(const Run& run, const std::string& key) {
  const std::string quoted = run.settings.value(key, "\"\"");
  std::string text;
  return absl::CUnescape(quoted.substr(1, quoted.size() - 2), &text) ? text : "";
}

std::string Readme(const Series& series, const Run& run) {
  std::string text = absl::StrFormat(R"(# %s with Trainmark

```sh
./setup.sh                      # unpacks and builds the code, in ./trainmark or $TRAINMARK_SOURCE
DATA=FOLDER ./init_datasets.sh  # checks and prepares the data
DATA=FOLDER ./run_and_time.sh   # one run, with a new seed; its arguments go to the workload
```

The code's own README and manual say what it needs. On several hosts, start `run_and_time.sh` as
each rank, with one `SEED` and one `--out` for all.
)",
                                     series.benchmark);
  if (!run.has_folder()) {
    text +=
        "\nThe logs came without their configuration, so the scripts start from the benchmark's "
        "preset. Add what else the runs set.\n";
  }
  const std::vector<std::string> reasons = IneligibilityReasons(series);
  if (!reasons.empty())
    text += "\n## These runs are not eligible\n\nThey are not the benchmark:\n\n";
  for (const std::string& reason : reasons) {
    absl::StrAppend(&text, "    ", absl::StrReplaceAll(reason, {{"\n", " "}, {"\r", " "}}), "\n");
  }
  return text;
}

}  // namespace

absl::StatusOr<std::map<std::string, std::string>> ScriptsFor(const Series& series,
                                                              const OfficialBenchmark& benchmark,
                                                              const std::string& system) {
  const Run& run = RepresentativeRun(series);
  std::map<std::string, std::string> files = {{"README.md", Readme(series, run)}};
  std::string recipe =
      absl::StrFormat("--preset=%s %s submission.division=%s", benchmark.preset,
                      Quote("global_batch_size=" +
                            ToPlainText(run.log.Values().value("global_batch_size", Json(1)))),
                      Quote(run.log.Text("submission_division")));
  if (run.has_folder()) {
    TM_ASSIGN_OR_RETURN(const std::string config, ReadFile(run.path / kConfigFile));
    files[std::string(kConfigFile)] = WithoutCredentials(config);
    recipe = absl::StrCat("--preset=\"$here/", kConfigFile, "\"");
  }
  const std::string start = absl::StrFormat(
      "%sprogram=$source/bazel-bin/workloads/%s/%s\nrecorded=%s\ndata=${DATA:-$recorded}\n\n",
      kScriptPrologue, benchmark.workload, benchmark.workload, Quote(TextSetting(run, "run.data")));
  const bool on_gpus = run.summary.value("device", "cuda") != "cpu";
  files["setup.sh"] = absl::StrFormat(
      "%s\nmkdir -p \"$source\"\ntar xf \"$here/../%s/%s\" -C \"$source\"\ncd \"$source\"\n"
      "tools/bazel build %s//workloads/%s\n",
      kScriptPrologue, kImplementation, kSourceArchive, on_gpus ? "--config=cuda " : "",
      benchmark.workload);
  files["init_datasets.sh"] = absl::StrFormat(
      "%s[[ -z $data ]] || \"$program\" prepare %s --data=\"$data\"\n", start, recipe);
  const int ranks = run.summary.value("world_size", 1);
  const bool own_ranks = ranks > 1 && run.environment.value("launcher", "") == "trainmark";
  files["run_and_time.sh"] = absl::StrFormat(
      "%sseed=${SEED:-$(od -An -N4 -tu4 /dev/urandom)}\n"
      "exec \"$program\" %s --seed=$((seed)) ${data:+\"--data=$data\"}%s \"$@\"\n",
      start, recipe, own_ranks ? absl::StrCat(" --nproc=", ranks) : "");
  const Json about = {{"framework", "Trainmark"},
                      {"version", run.summary.value("version", Json())},
                      {"commit", run.summary.value("commit", Json())},
                      {"workload", benchmark.workload},
                      {"precision", run.summary.value("precision", Json())},
                      {"fast_paths", run.summary.value("fast_paths", Json())},
                      {"unscored_because", IneligibilityReasons(series)}};
  files[absl::StrCat(system, "_", kImplementation, ".json")] = ToText(about, 2) + "\n";
  return files;
}

}  // namespace trainmark::cli
