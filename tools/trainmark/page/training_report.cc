#include "tools/trainmark/page/training_report.h"

#include <algorithm>
#include <vector>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "common/base/status_macros.h"
#include "common/base/version.h"
#include "tools/trainmark/page/chart.h"
#include "tools/trainmark/page/html.h"
#include "tools/trainmark/results/comparability.h"
#include "tools/trainmark/results/facts.h"
#include "tools/trainmark/results/history.h"

namespace trainmark::cli {
namespace {

using Histories = std::vector<History>;

struct ChartedMetric {
  std::string metric;
  std::optional<double> target;
};

std::string Unquoted(const std::string& text) { return absl::StrReplaceAll(text, {{"\"", ""}}); }

// Returns the target's metrics or, if there is no target, the two that were logged most often.
std::vector<ChartedMetric> MetricsToChart(const Run& run, const Histories& histories) {
  std::vector<ChartedMetric> metrics;
  for (const auto& [key, value] : run.settings.items()) {
    if (!key.starts_with("target.")) continue;
    if (key.ends_with(".metric")) metrics.push_back({Unquoted(value), {}});
    const bool bound = key.ends_with(".at_least") || key.ends_with(".at_most");
    if (double number = 0; bound && !metrics.empty() &&
                           absl::SimpleAtod(ToPlainText(value), &number) &&
                           run.settings.value("target.enabled", "") == "true") {
      metrics.back().target = number;
    }
  }
  if (!metrics.empty()) return metrics;
  for (const auto& [name, readings] : std::ranges::max(histories, {}, &History::size)) {
    const bool pace = name == "eval.duration" || name == "eval.throughput";
    if (name.starts_with("eval.") && !pace) metrics.push_back({name.substr(5), {}});
  }
  const auto logged = [&](const ChartedMetric& one) {
    return ValuesOf(histories[0], "eval." + one.metric).size();
  };
  std::ranges::stable_sort(metrics, std::greater(), logged);
  metrics.resize(std::min<size_t>(metrics.size(), 2));
  return metrics;
}

LineChart OverTime(const Histories& histories, const std::string& name) {
  double longest = 0;
  for (const History& history : histories) {
    if (!ValuesOf(history, name).empty())
      longest = std::max(longest, history.at(name).back().seconds);
  }
  const double unit = longest > 300 ? 60 : 1;
  LineChart chart = {.x_label = unit == 1 ? "seconds on the clock" : "minutes on the clock"};
  for (const History& history : histories) {
    std::vector<Point>& line = chart.lines.emplace_back();
    if (!history.contains(name)) continue;
    line.reserve(history.at(name).size());
    for (const Reading& one : history.at(name)) line.push_back({one.seconds / unit, one.value});
  }
  return chart;
}

std::string LossName(const Run& run) {
  const Json losses = run.summary.value("losses", Json::object());
  return losses.size() == 1 ? losses.begin().key() : losses.empty() ? "loss" : "total_loss";
}

// Returns the mean of `figure` over the runs whose summaries have a training speed.
template <typename Figure>
double MeanOver(const std::vector<Run>& runs, Figure figure) {
  std::vector<double> values;
  for (const Run& run : runs) {
    if (run.summary.value("train_samples_per_second", 0.0) > 0) values.push_back(figure(run));
  }
  return SampleStats::Of(values).mean;
}

double MeanReading(const Histories& histories, const std::string& name) {
  std::vector<double> all;
  for (const History& history : histories) {
    std::ranges::copy(ValuesOf(history, name), std::back_inserter(all));
  }
  return SampleStats::Of(all).mean;
}

// The caller chooses between one card and two, so that the grid of cards has no gap.
Html WhereTimeGoes(const Series& series, const Histories& histories, bool two_cards) {
  const double input = MeanReading(histories, "train.data_wait");
  const double collectives = MeanReading(histories, "train.collective_wait");
  const double compute = MeanReading(histories, "train.step_time") - input - collectives;
  std::vector<Part> step = {{"computing", std::max(compute, 0.0)}, {"waiting for input", input}};
  if (collectives > 0) step.push_back({"waiting for other ranks", collectives});
  const double seconds =
      MeanOver(series.runs, [](const Run& run) -> double { return run.summary.at("seconds"); });
  const double in_steps = MeanOver(series.runs, [](const Run& run) {
    const Json& summary = run.summary;
    return summary.value("seconds", 0.0) * summary.value("samples_per_second", 0.0) /
           summary.value("train_samples_per_second", 0.0);
  });
  const Part whole[] = {{"steps", in_steps},
                        {"evaluating and saving", std::max(seconds - in_steps, 0.0)}};
  constexpr std::string_view kOfStep = "Where a step's time goes";
  constexpr std::string_view kOfRun = "Where a run's time goes";
  if (two_cards) return Card(kOfStep, DrawParts(step)) += Card(kOfRun, DrawParts(whole));
  return Card(kOfStep,
              Html::Tag("div", {DrawParts(step), Html::Tag("h2 style=margin-top:22px", {kOfRun}),
                                DrawParts(whole)}));
}

Html Headline(const Series& series, const Score& score) {
  Html tiles;
  if (score.minutes) {
    tiles += Tile(FormatSeconds(*score.minutes * 60), "MLPerf's score");
  } else if (score.times.count > 0) {
    tiles += Tile(FormatSeconds(score.times.mean),
                  score.times.count > 1 ? "mean time to train" : "time to train");
  }
  tiles += Tile(absl::StrCat(score.times.count, " of ", series.runs.size()), "runs succeeded");
  if (score.times.count > 1 && score.times.mean > 0) {
    tiles += Tile(absl::StrFormat("%.1f%%", 100 * score.times.stddev / score.times.mean),
                  "deviation between runs");
  }
  const double speed = MeanOver(series.runs, [](const Run& run) -> double {
    return run.summary.at("train_samples_per_second");
  });
  if (speed > 0) {
    tiles +=
        Tile(absl::StrFormat("%.*f", speed < 100 ? 2 : 0, speed), "samples a second, in steps");
  }
  Html all = Html::Tag("div class=tiles", {tiles});
  if (!score.minutes && series.runs.size() > 1) {
    all += Html::Tag("p class=notice", {"No score: ", score.no_score_reason, "."});
  }
  if (const std::vector<std::string> reasons = IneligibilityReasons(series); !reasons.empty()) {
    const auto shortened = [](std::string* out, const std::string& one) { *out += Abridged(one); };
    all += Html::Tag(
        "p class=notice",
        {"Not eligible for the closed division: ", absl::StrJoin(reasons, "; ", shortened), "."});
  }
  return all;
}

Html RunsTable(const Series& series, const Score& score, const Histories& histories,
               const std::vector<ChartedMetric>& metrics) {
  Row header = {"Run", "Seed", "Time", "Steps"};
  for (const ChartedMetric& charted : metrics) header.emplace_back(charted.metric);
  header.emplace_back("Outcome");
  std::vector<Row> rows(series.runs.size());
  for (size_t i = 0; i < rows.size(); ++i) {
    const Run& run = series.runs[i];
    rows[i] = {Swatch(i) += run.name(), ToPlainText(run.log.Values().value("seed", Json(""))),
               run.seconds ? FormatSeconds(*run.seconds) : "",
               ToPlainText(run.summary.value("steps", Json("")))};
    for (const ChartedMetric& charted : metrics) {
      const std::vector<double> values = ValuesOf(histories[i], "eval." + charted.metric);
      rows[i].emplace_back(values.empty() ? "" : absl::StrFormat("%.4g", values.back()));
    }
    rows[i].emplace_back(DescribeOutcome(series, score, i));
  }
  return Table(header, rows);
}

Html KeyValueTable(const Json& values) {
  std::vector<Row> rows;
  for (const auto& [name, value] : values.items()) rows.push_back({name, ToPlainText(value)});
  return Table({}, rows);
}

Html Configuration(const Run& run) {
  if (!run.has_folder()) return KeyValueTable(run.log.Values());
  Json main_settings = Json::object();
  for (const char* key :
       {"run.preset", "run.data", "global_batch_size", "accumulation_steps", "precision", "kernels",
        "schedule.peak_learning_rate", "schedule.decay", "submission.org", "submission.platform",
        "submission.division", "submission.ruleset"}) {
    main_settings[key] = run.settings.value(key, "");
  }
  return KeyValueTable(main_settings) +=
         Html::Tag("details",
                   {Html::Tag("summary", {"All keys"}), KeyValueTable(SettingsWithoutSeed(run))});
}

}  // namespace

absl::StatusOr<std::string> TrainingReport(const Series& series, const Score& score) {
  Histories histories(series.runs.size());
  for (size_t i = 0; i < histories.size(); ++i) {
    TM_ASSIGN_OR_RETURN(histories[i], ReadHistory(series.runs[i]));
  }
  const Run& representative = RepresentativeRun(series);
  const std::vector<ChartedMetric> metrics = MetricsToChart(representative, histories);
  Html cards;
  for (const ChartedMetric& charted : metrics) {
    LineChart chart = OverTime(histories, "eval." + charted.metric);
    chart.target = charted.target;
    cards += Card("Quality: " + charted.metric, Draw(chart));
  }
  if (representative.has_folder()) {
    LineChart speed = OverTime(histories, "train.throughput");
    speed.from_zero = true;
    cards += Card("Training loss", Draw(OverTime(histories, "train." + LossName(representative))));
    cards += Card("Throughput, in samples a second", Draw(speed));
    cards += WhereTimeGoes(series, histories, /*two_cards=*/metrics.size() % 2 == 0);
  }
  if (const Json goodput = representative.summary.value("goodput", Json::object());
      goodput.value("attempts", 1) > 1) {
    cards += Card(absl::StrCat("Goodput over ", goodput.value("attempts", 1), " attempts"),
                  DrawGoodput(goodput), /*wide=*/true);
  }
  cards += Card("Runs", RunsTable(series, score, histories, metrics), /*wide=*/true);
  cards += Card("Configuration", Configuration(representative));
  if (representative.has_folder())
    cards += Card("System", KeyValueTable(SystemFacts(representative)));
  const std::string title = absl::StrCat(series.benchmark, ": ", series.folder.filename().string());
  return Html::Tag("main",
                   {Html::Tag("h1", {title}),
                    Html::Tag("div class=quiet",
                              {"Trainmark report. Written by version " + VersionAndCommit() +
                               ". Results are not verified by MLCommons."}),
                    Headline(series, score), Html::Tag("div class=cards", {cards})})
      .ToPage(title);
}

}  // namespace trainmark::cli
