#include "tools/trainmark/results/score.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "common/base/status.h"
#include "common/base/status_macros.h"
#include "tools/trainmark/results/facts.h"
#include "tools/trainmark/results/reference_points.h"
#include "tools/trainmark/results/rules.h"

namespace trainmark::cli {
namespace {

template <typename T>
Json OrNull(const std::optional<T>& value) {
  return value ? Json(*value) : Json();
}

// Returns the values that must be equal in all runs of a score, as far as `run` recorded them.
Json Conditions(const Run& run) {
  Json conditions = Json::object();
  const auto take = [&](const Json& record, const std::string& key) {
    if (record.contains(key)) conditions[key] = record[key];
  };
  const Json logged = run.log.Values();
  for (const char* key : {"submission_division", "global_batch_size", "eval_samples"})
    take(logged, key);
  for (const char* key : {"world_size", "device_name", "data_sha256", "content_sha256"})
    take(run.summary, key);
  for (const auto& setting : run.settings.items()) {
    const std::string section = setting.key().substr(0, setting.key().find('.'));
    if (section != "run" && section != "logging" && section != "distributed")
      take(run.settings, setting.key());
  }
  return conditions;
}

// Returns a message if two runs differ in their Conditions or are copies of each other, and
// otherwise an empty string.
std::string Mismatch(const std::vector<Run>& runs) {
  std::vector<Json> conditions(runs.size());
  for (size_t i = 0; i < runs.size(); ++i) {
    conditions[i] = Conditions(runs[i]);
    for (size_t j = 0; j < i; ++j) {
      if (runs[i].seconds && runs[i].start_ms == runs[j].start_ms &&
          runs[i].seconds == runs[j].seconds && runs[i].log.Values() == runs[j].log.Values()) {
        return absl::StrCat(runs[i].name(), " is a copy of ", runs[j].name());
      }
      for (const auto& [key, value] : conditions[i].items()) {
        if (conditions[j].value(key, value) == value) continue;
        return absl::StrFormat("%s has the %s %s, and %s has %s", runs[j].name(), key,
                               ToPlainText(conditions[j][key]), runs[i].name(), ToPlainText(value));
      }
    }
  }
  return "";
}

std::string WhyNoScore(const Series& series, int64_t failed) {
  const int required = RunsRequired(series.benchmark, series.official);
  if (std::ssize(series.runs) < required) {
    return absl::StrFormat("%s needs %d runs, and this has %d", series.benchmark, required,
                           series.runs.size());
  }
  if (const int allowed = RunsDroppedAtEachEnd(series.benchmark); failed > allowed) {
    return absl::StrFormat("%d runs failed, and only %d may", failed, allowed);
  }
  return Mismatch(series.runs);
}

}  // namespace

absl::StatusOr<Score> ScoreOf(const Series& series) {
  const std::vector<Run>& runs = series.runs;
  Score score = {.counted = std::vector<bool>(runs.size())};
  const Path scaling_file = series.folder / "scaling.json";
  TM_ASSIGN_OR_RETURN(const Json scaling, ReadRecord(scaling_file));
  if (Exists(scaling_file)) {
    const Json factor = scaling.value("scaling_factor", Json());
    if (!factor.is_number() || factor <= 0) {
      return BadInput("%s needs a scaling_factor: a number above 0", scaling_file.string());
    }
    score.scaling_factor = factor;
  }
  std::vector<size_t> order(runs.size());
  std::iota(order.begin(), order.end(), 0);
  const auto time = [&](size_t i) { return runs[i].failure.empty() ? *runs[i].seconds : INFINITY; };
  std::ranges::stable_sort(order, {}, time);
  std::vector<double> times;
  for (const size_t i : order) {
    if (runs[i].failure.empty()) times.push_back(time(i));
  }
  score.times = SampleStats::Of(times);
  if (!times.empty()) std::tie(score.fastest, score.slowest) = std::pair(times[0], times.back());
  score.no_score_reason = WhyNoScore(series, runs.size() - times.size());
  if (!score.no_score_reason.empty()) return score;
  if (!Exists(scaling_file) && IneligibilityReasons(series).empty())
    score.scaling_factor = ScalingFactor(series);

  const size_t dropped = RunsDroppedAtEachEnd(series.benchmark);
  const std::span<const double> kept(&times[dropped], runs.size() - 2 * dropped);
  for (size_t i = 0; i < kept.size(); ++i) score.counted[order[dropped + i]] = true;
  score.minutes = SampleStats::Of(kept).mean / 60 * score.scaling_factor;
  return score;
}

std::string DescribeOutcome(const Series& series, const Score& score, size_t run) {
  if (!series.runs[run].failure.empty()) return "failed: " + series.runs[run].failure;
  return score.counted[run] ? "counted" : score.minutes ? "dropped" : "finished";
}

std::vector<std::string> IneligibilityReasons(const Series& series) {
  std::vector<std::string> reasons;
  for (const Run& run : series.runs) {
    // MLPerf's rules tolerate a failed run, so it does not make the series ineligible.
    if (!run.failure.empty() && series.runs.size() > 1) continue;
    for (const std::string& reason : run.ineligible_because()) {
      if (std::ranges::count(reasons, reason) == 0) reasons.push_back(reason);
    }
  }
  return reasons;
}

std::string Abridged(const std::string& reason) {
  constexpr size_t kLongest = 160;
  return reason.size() > kLongest ? reason.substr(0, reason.find(':')) : reason;
}

Json ToJson(const Series& series, const Score& score) {
  Json runs = Json::array();
  for (size_t i = 0; i < series.runs.size(); ++i) {
    const Run& run = series.runs[i];
    runs.push_back({{"path", run.path.string()},
                    {"seed", run.log.Values().value("seed", Json())},
                    {"seconds", OrNull(run.seconds)},
                    {"failure", run.failure.empty() ? Json() : Json(run.failure)},
                    {"counted", score.counted[i]},
                    {"scored", OrNull(run.eligible())}});
  }
  const Json spread = {{"mean", score.times.mean},
                       {"deviation", score.times.count > 1 ? Json(score.times.stddev) : Json()},
                       {"fastest", score.fastest},
                       {"slowest", score.slowest}};
  return {{"folder", series.folder.string()},
          {"benchmark", series.benchmark},
          {"score_minutes", OrNull(score.minutes)},
          {"no_score_because", score.minutes ? Json() : Json(score.no_score_reason)},
          {"scaling_factor", score.scaling_factor},
          {"runs_required", RunsRequired(series.benchmark, series.official)},
          {"seconds", score.times.count > 0 ? spread : Json()},
          {"unscored_because", IneligibilityReasons(series)},
          {"runs", runs}};
}

std::string Describe(const Series& series, const Score& score) {
  std::string text = absl::StrCat(series.benchmark, " in ", series.folder.string(), "\n");
  size_t width = 0;
  for (const Run& run : series.runs) width = std::max(width, run.name().size());
  for (size_t i = 0; i < series.runs.size(); ++i) {
    const Run& run = series.runs[i];
    absl::StrAppendFormat(&text, "  %-*s %13s  %s%s\n", width, run.name(),
                          run.seconds ? absl::StrFormat("%.3f s", *run.seconds) : "",
                          DescribeOutcome(series, score, i),
                          run.eligible() == false ? "  (not eligible)" : "");
  }
  if (score.times.count > 1 && score.times.mean > 0) {
    absl::StrAppendFormat(
        &text, "  spread: %.3f to %.3f s, with a deviation of %.1f%% of the mean\n", score.fastest,
        score.slowest, 100 * score.times.stddev / score.times.mean);
  }
  if (!score.minutes) {
    absl::StrAppend(&text, "  no score: ", score.no_score_reason, "\n");
  } else {
    absl::StrAppendFormat(
        &text, "  score: %.6g minutes%s\n", *score.minutes,
        score.scaling_factor == 1 ? "" : absl::StrCat(", scaled by ", score.scaling_factor));
  }
  for (const std::string& reason : IneligibilityReasons(series)) {
    absl::StrAppend(&text, "  not eligible: ", Abridged(reason), "\n");
  }
  return text;
}

}  // namespace trainmark::cli
