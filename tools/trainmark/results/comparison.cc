#include "tools/trainmark/results/comparison.h"

#include <algorithm>
#include <cmath>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "common/base/status.h"
#include "common/base/status_macros.h"
#include "tools/trainmark/results/facts.h"
#include "tools/trainmark/results/history.h"
#include "tools/trainmark/results/statistics.h"
#include "tools/trainmark/results/timing.h"

namespace trainmark::cli {
namespace {

constexpr const char* kVerdicts[] = {"no_significant_difference", "improvement", "regression",
                                     "offsetting_changes"};

struct TimedRun {
  const Run* run;
  RunTiming timing;
};

std::string LengthOf(const Run& run) {
  if (!run.has_folder() || run.summary.at("finished") == true) return "to its end";
  return absl::StrCat("with --max_steps=", ToPlainText(run.summary.at("steps")));
}

struct Factors {
  SampleStats samples;
  SampleStats step;
  SampleStats evaluation;
};

// A single run has no variance between runs, so this uses the variance of its own `readings`,
// rescaled to `mean`.
SampleStats StatsWithinRun(double mean, const std::vector<double>& readings) {
  constexpr int kFewest = 5;  // With fewer, the margin would be wide enough to hide anything.
  const SampleStats scatter = SampleStats::Of(readings);
  return scatter.count >= kFewest && scatter.mean > 0 ? scatter.Scaled(mean / scatter.mean)
                                                      : SampleStats{1, mean};
}

absl::StatusOr<Factors> FactorsOf(const std::vector<TimedRun>& runs) {
  std::vector<double> samples, step, evaluation;
  double step_seconds = 0;
  double seconds = 0;
  for (const auto& [run, timing] : runs) {
    samples.push_back(timing.samples.value_or(1));
    step.push_back(timing.step_seconds / samples.back());
    evaluation.push_back(timing.seconds / samples.back() - step.back());
    step_seconds += timing.step_seconds;
    seconds += timing.seconds;
  }
  Factors factors = {SampleStats::Of(samples), SampleStats::Of(step), SampleStats::Of(evaluation)};
  const double all_samples = factors.samples.mean * runs.size();
  factors.step.mean = step_seconds / all_samples;
  factors.evaluation.mean = (seconds - step_seconds) / all_samples;
  if (runs.size() > 1) return factors;
  TM_ASSIGN_OR_RETURN(const History history, ReadHistory(*runs[0].run));
  factors.step = StatsWithinRun(factors.step.mean, ValuesOf(history, "train.step_time"));
  factors.evaluation = StatsWithinRun(factors.evaluation.mean, ValuesOf(history, "eval.duration"));
  return factors;
}

std::vector<Cause> CausesOf(const Factors& a, const Factors& b, double least_seconds) {
  const auto cause = [&](const char* name, SampleStats Factors::* factor, double weight) {
    const double seconds = ((b.*factor).mean - (a.*factor).mean) * weight;
    const std::optional<double> margin =
        MarginOfDifference((a.*factor).Scaled(weight), (b.*factor).Scaled(weight));
    // Without a margin, a difference in samples may be luck and is never significant, whereas a
    // measured time per sample is taken at face value.
    const double noise = margin.value_or(factor == &Factors::samples ? INFINITY : 0);
    const bool significant = std::abs(seconds) > std::max(noise, least_seconds);
    return Cause{name, (a.*factor).mean, (b.*factor).mean, seconds, margin, significant};
  };
  const double samples = (a.samples.mean + b.samples.mean) / 2;
  const double cost = (a.step.mean + a.evaluation.mean + b.step.mean + b.evaluation.mean) / 2;
  return {cause("samples", &Factors::samples, cost), cause("step_speed", &Factors::step, samples),
          cause("evaluation", &Factors::evaluation, samples)};
}

// Without the numbers of samples, the gap cannot be divided among causes.
Cause WholeGap(const std::vector<TimedRun>& a, const std::vector<TimedRun>& b,
               double least_seconds) {
  const auto stats = [](const std::vector<TimedRun>& runs) {
    std::vector<double> seconds(runs.size());
    std::ranges::transform(runs, seconds.begin(),
                           [](const TimedRun& one) { return one.timing.seconds; });
    return SampleStats::Of(seconds);
  };
  const double gap = stats(b).mean - stats(a).mean;
  const std::optional<double> margin = MarginOfDifference(stats(a), stats(b));
  return {"time", stats(a).mean, stats(b).mean,
          gap,    margin,        std::abs(gap) > std::max(margin.value_or(0), least_seconds)};
}

void Judge(Comparison& comparison) {
  const Comparison::Side& a = comparison.a;
  const Comparison::Side& b = comparison.b;
  if (b.runs == 0 || (b.failed > 1 && b.failed * a.runs > a.failed * b.runs)) {
    comparison.verdict = Comparison::kRegression;
    comparison.blamed = "failures";
    return;
  }
  double total = 0;
  for (const Cause& cause : comparison.causes) total += cause.significant ? cause.seconds : 0;
  if (std::abs(total) <= comparison.threshold * a.seconds) {
    if (total != 0) comparison.verdict = Comparison::kOffsetting;
    return;
  }
  comparison.verdict = total > 0 ? Comparison::kRegression : Comparison::kImprovement;
  comparison.blamed = std::ranges::max(comparison.causes, {}, [&](const Cause& cause) {
                        return cause.significant ? cause.seconds * total : 0;
                      }).name;
}

Comparison::Side SideOf(const Series& series, std::vector<TimedRun>& timed) {
  double seconds = 0;
  std::string first_failure;
  for (const Run& run : series.runs) {
    if (const std::optional<RunTiming> timing = TimingOf(run)) {
      seconds += timed.emplace_back(&run, *timing).timing.seconds;
    } else if (first_failure.empty() && !run.failure.empty()) {
      first_failure = absl::StrCat("for ", run.name(), ", ", run.failure);
    }
  }
  return Comparison::Side(series.folder, timed.size(), series.runs.size() - timed.size(),
                          timed.empty() ? NAN : seconds / timed.size(), first_failure);
}

Json ToJson(const Comparison::Side& side) {
  return {{"folder", side.folder.string()},
          {"runs", side.runs},
          {"failed", side.failed},
          {"seconds", side.seconds}};
}

Json ToJson(const std::vector<Difference>& differences) {
  Json json = Json::object();
  for (const Difference& one : differences) json[one.name] = {{"a", one.a}, {"b", one.b}};
  return json;
}

std::string Describe(std::string_view subject, const std::vector<Difference>& differences) {
  std::string text = absl::StrCat(subject, differences.empty() ? ": the same\n" : ":\n");
  for (const Difference& one : differences) {
    absl::StrAppendFormat(&text, "  %s: %s -> %s\n", one.name, one.a, one.b);
  }
  return text;
}

std::string Describe(const Cause& cause) {
  const std::string values =
      cause.name == "samples" ? absl::StrFormat("%.0f -> %.0f", cause.a, cause.b)
      : cause.name == "time"
          ? "the logs do not say how many samples the runs took"
          : absl::StrFormat("%.4g -> %.4g ms a sample", 1000 * cause.a, 1000 * cause.b);
  return absl::StrFormat("  %-11s%+10.3f s  %-14s%-13s%s\n", cause.name, cause.seconds,
                         cause.margin ? absl::StrFormat("+- %.3f", *cause.margin) : "+- unknown",
                         cause.significant ? "significant" : "", values);
}

}  // namespace

absl::StatusOr<Comparison> Compare(const Series& a, const Series& b, double threshold,
                                   bool unlike_allowed) {
  TM_RETURN_IF_ERROR(CheckComparable(a, b, unlike_allowed));
  std::vector<TimedRun> timed_a, timed_b;
  Comparison comparison = {
      .a = SideOf(a, timed_a), .b = SideOf(b, timed_b), .threshold = threshold};
  const Run& one = RepresentativeRun(a);
  const Run& other = RepresentativeRun(b);
  comparison.from_logs_alone = !one.has_folder() || !other.has_folder();
  if (comparison.from_logs_alone) {
    comparison.configuration = Differences(LoggedSettings(one), LoggedSettings(other));
  } else {
    comparison.configuration = Differences(SettingsWithoutSeed(one), SettingsWithoutSeed(other));
    comparison.system = Differences(SystemFacts(one), SystemFacts(other));
  }
  if (timed_a.empty()) {
    return BadInput("%s has no run that succeeded in one attempt: for %s, %s", a.folder.string(),
                    a.runs[0].name(), a.runs[0].failure);
  }
  if (!timed_b.empty()) {
    if (LengthOf(*timed_a[0].run) != LengthOf(*timed_b[0].run) && !unlike_allowed) {
      return BadInput("%s ran %s, and %s ran %s", timed_a[0].run->path.string(),
                      LengthOf(*timed_a[0].run), timed_b[0].run->path.string(),
                      LengthOf(*timed_b[0].run));
    }
    TM_ASSIGN_OR_RETURN(const Factors first, FactorsOf(timed_a));
    TM_ASSIGN_OR_RETURN(const Factors second, FactorsOf(timed_b));
    const auto counts_samples = [](const TimedRun& one) { return one.timing.samples.has_value(); };
    const double least_seconds = threshold * comparison.a.seconds;
    comparison.causes =
        std::ranges::all_of(timed_a, counts_samples) && std::ranges::all_of(timed_b, counts_samples)
            ? CausesOf(first, second, least_seconds)
            : std::vector{WholeGap(timed_a, timed_b, least_seconds)};
  }
  Judge(comparison);
  return comparison;
}

Json ToJson(const Comparison& comparison) {
  Json causes = Json::object();
  for (const Cause& cause : comparison.causes) {
    causes[cause.name] = {{"a", cause.a},
                          {"b", cause.b},
                          {"seconds", cause.seconds},
                          {"margin_seconds", cause.margin.value_or(NAN)},
                          {"significant", cause.significant}};
  }
  return {{"verdict", kVerdicts[comparison.verdict]},
          {"cause", comparison.blamed.empty() ? Json() : Json(comparison.blamed)},
          {"threshold_percent", 100 * comparison.threshold},
          {"a", ToJson(comparison.a)},
          {"b", ToJson(comparison.b)},
          {"gap_seconds", comparison.b.seconds - comparison.a.seconds},
          {"causes", causes},
          {"configuration", ToJson(comparison.configuration)},
          {"system", comparison.from_logs_alone ? Json() : ToJson(comparison.system)}};
}

std::string Describe(const Comparison& comparison) {
  std::string text;
  for (const auto& [name, side] : {std::pair("A", comparison.a), std::pair("B", comparison.b)}) {
    absl::StrAppendFormat(
        &text, "%s  %s: %s%s\n", name, side.folder.string(),
        side.runs == 0 ? "no run succeeded"
                       : absl::StrFormat("%.3f s, the mean of %d runs", side.seconds, side.runs),
        side.failed > 0 ? absl::StrCat("; ", side.failed, " failed") : "");
    if (!side.first_failure.empty()) absl::StrAppend(&text, "   ", side.first_failure, "\n");
  }
  text += Describe(comparison.from_logs_alone ? "logged settings" : "configuration",
                   comparison.configuration);
  text += comparison.from_logs_alone ? "system: not known from logs alone\n"
                                     : Describe("system", comparison.system);
  if (!comparison.causes.empty()) {
    const double gap = comparison.b.seconds - comparison.a.seconds;
    absl::StrAppendFormat(&text, "B takes %+.3f s (%+.1f%%), of which, with 99%% margins:\n", gap,
                          100 * gap / comparison.a.seconds);
    for (const Cause& cause : comparison.causes) text += Describe(cause);
  }
  if (comparison.a.runs == 1 || comparison.b.runs == 1) {
    text += "note: a single run cannot show how runs vary, so campaigns give truer margins\n";
  }
  std::string verdict = kVerdicts[comparison.verdict];
  std::ranges::replace(verdict, '_', ' ');
  return absl::StrFormat("%s%s%s, at a threshold of %g%%\n", text, verdict,
                         comparison.blamed.empty() ? "" : " from " + comparison.blamed,
                         100 * comparison.threshold);
}

}  // namespace trainmark::cli
