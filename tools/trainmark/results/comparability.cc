#include "tools/trainmark/results/comparability.h"

#include <algorithm>
#include <set>
#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "common/base/status.h"
#include "common/base/status_macros.h"
#include "tools/trainmark/results/facts.h"

namespace trainmark::cli {
namespace {

// `listed` holds the summaries' recipe_keys. Older summaries have none, so a fixed list of prefixes
// is the fallback.
bool IsRecipeKey(const std::string& key, const std::set<std::string>& listed) {
  if (!listed.empty()) return listed.contains(key);
  return std::ranges::any_of(
      std::initializer_list<std::string_view>{"model.", "input.", "generated.", "target.",
                                              "evaluation.every", "label_smoothing"},
      [&](std::string_view start) { return key.starts_with(start); });
}

Json DataOf(const Run& run, const Run& other) {
  Json data = {{"benchmark", run.benchmark}};
  const Json values = run.log.Values();
  for (const char* key : {"train_samples", "eval_samples"}) {
    data[key] = values.value(key, Json());
  }
  if (run.summary.contains("data_sha256") && other.summary.contains("data_sha256")) {
    data["the data's digest"] = run.summary["data_sha256"];
  }
  if (run.summary.contains("content_sha256") && other.summary.contains("content_sha256")) {
    data["the digest of the data's contents"] = run.summary["content_sha256"];
  }
  data["--weights"] = run.settings.value("run.weights", "") == "\"\"" ? "none" : "given";
  return data;
}

absl::Status CheckSameRecipeAndData(const Run& a, const Run& b) {
  // A run that never started has recorded too little to be compared.
  if (a.start_ms == 0 || b.start_ms == 0 || !a.has_folder() || !b.has_folder())
    return absl::OkStatus();
  std::set<std::string> listed;
  for (const Run* run : {&a, &b}) {
    for (const std::string key : run->summary.value("recipe_keys", Json::array())) {
      listed.insert(absl::StrReplaceAll(key, {{"[0]", ""}}));
    }
  }
  std::vector<Difference> unlike = Differences(DataOf(a, b), DataOf(b, a));
  for (const Difference& one : Differences(a.settings, b.settings)) {
    if (IsRecipeKey(one.name, listed) && a.benchmark == b.benchmark) unlike.push_back(one);
  }
  if (unlike.empty()) return absl::OkStatus();
  return BadInput("%s and %s differ in recipe or data:%s", a.path.string(), b.path.string(),
                  absl::StrJoin(unlike, "", [](std::string* out, const Difference& one) {
                    absl::StrAppend(out, "\n  ", one.name, ": ", one.a, " -> ", one.b);
                  }));
}

absl::Status CheckSameLoggedData(const Run& a, const Run& b) {
  const Json first = a.log.Values();
  const Json second = b.log.Values();
  for (const char* key : {"submission_benchmark", "train_samples", "eval_samples"}) {
    if (!first.contains(key) || !second.contains(key) || first[key] == second[key]) continue;
    return BadInput("%s and %s differ in recipe or data:\n  %s: %s -> %s", a.path.string(),
                    b.path.string(), key, ToPlainText(first[key]), ToPlainText(second[key]));
  }
  return absl::OkStatus();
}

}  // namespace

std::vector<Difference> Differences(const Json& a, const Json& b) {
  Json both = a;
  both.update(b);
  std::vector<Difference> differences;
  for (const auto& item : both.items()) {
    const Json first = a.value(item.key(), Json("not set"));
    const Json second = b.value(item.key(), Json("not set"));
    if (first != second)
      differences.push_back({item.key(), ToPlainText(first), ToPlainText(second)});
  }
  return differences;
}

const Run& RepresentativeRun(const Series& series) {
  return *std::ranges::min_element(series.runs, {}, [](const Run& run) {
    return std::pair(run.summary.empty(), !run.failure.empty());
  });
}

Json SettingsWithoutSeed(const Run& run) {
  Json settings = run.settings;
  settings.erase("run.seed");
  return settings;
}

Json LoggedSettings(const Run& run) {
  Json settings = Json::object();
  const Json values = run.log.Values();
  for (const auto& [key, value] : values.items()) {
    const bool is_result =
        key.starts_with("eval_") || key == "tracked_stats" || key == "throughput";
    if (!value.is_null() && key != "seed" && !is_result) settings[key] = value;
  }
  return settings;
}

absl::Status CheckSameRecipeAndData(const Series& series) {
  for (const Run& run : series.runs)
    TM_RETURN_IF_ERROR(CheckSameRecipeAndData(RepresentativeRun(series), run));
  return absl::OkStatus();
}

absl::Status CheckComparable(const Series& a, const Series& b, bool unlike_allowed) {
  if (unlike_allowed) return absl::OkStatus();
  absl::Status status = CheckSameRecipeAndData(a);
  status.Update(CheckSameRecipeAndData(b));
  status.Update(CheckSameRecipeAndData(RepresentativeRun(a), RepresentativeRun(b)));
  status.Update(CheckSameLoggedData(RepresentativeRun(a), RepresentativeRun(b)));
  return status.ok() ? status
                     : BadInput("%s\n--unlike compares them all the same", status.message());
}

}  // namespace trainmark::cli
