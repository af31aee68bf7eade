#include "tools/trainmark/accept/charts.h"

#include <algorithm>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/strings/str_cat.h"
#include "tools/trainmark/accept/links.h"
#include "tools/trainmark/accept/tables.h"
#include "tools/trainmark/page/chart.h"
#include "tools/trainmark/page/pair_map.h"

namespace trainmark::cli::accept {
namespace {

constexpr size_t kMaxRanksDrawn = 8;

Html DrawRanks(const std::vector<const RankRecord*>& ranks, LineChart chart) {
  Html legend;
  for (size_t i = 0; i < ranks.size(); ++i)
    legend += Swatch(i) += absl::StrCat("rank ", ranks[i]->rank, " \u2003");
  chart.from_zero = true;
  return Draw(chart) += Html::Tag("div", {legend});
}

// Returns nothing if `value` is empty for all ranks and periods.
Html CardOverPeriods(
    std::string_view heading, const BurnIn& burn_in, const std::vector<const RankRecord*>& ranks,
    absl::FunctionRef<std::optional<double>(const RankRecord&, size_t period)> value) {
  LineChart chart = {.x_label = "minutes"};
  bool has_points = false;
  for (const RankRecord* rank : ranks) {
    std::vector<Point>& line = chart.lines.emplace_back();
    for (size_t period = 0; period < burn_in.period_ends.size(); ++period) {
      if (const std::optional<double> y = value(*rank, period))
        line.push_back({burn_in.period_ends[period] / 60, *y});
    }
    has_points |= !line.empty();
  }
  return has_points ? Card(heading, DrawRanks(ranks, chart)) : Html();
}

// Draws the edges of `scope`, or only those on `host` if that is given.
Html DrawScope(const Trial& trial, const LinkScope& scope, const std::optional<std::string>& host) {
  const auto is_shown = [&](int node) { return !host || trial.ranks[node].host == *host; };
  std::map<int, size_t> places;
  for (const auto& [edge, links] : scope.edges) {
    if (is_shown(edge.first)) places.insert({{edge.first, 0}, {edge.second, 0}});
  }
  PairMap map;
  for (auto& [node, place] : places) {
    place = map.names.size();
    map.names.push_back(host ? absl::StrCat("rank ", node) : ShortHostName(trial.ranks[node].host));
  }
  const double usual = scope.UsualRate();
  for (const auto& [edge, links] : scope.edges) {
    if (!is_shown(edge.first)) continue;
    const bool corrupts = std::ranges::any_of(links, &Link::wrong);
    const double rate = SlowestRate(links);
    map.cells.push_back({places[edge.first], places[edge.second], corrupts ? 0 : rate / usual,
                         corrupts ? "wrong" : absl::StrFormat("%.3g", rate / 1e9)});
  }
  return Draw(map) += Html::Tag(
             "p class=quiet",
             {absl::StrCat("In GB/s each way. Green is near the usual ", FormatBandwidth(usual),
                           ", amber under 85% of it, and red under 67% of it or corrupting. "
                           "White was not tested.")});
}

}  // namespace

Html DrawRounds(const Trial& trial, const Verdict& verdict) {
  const std::vector<const RankRecord*> ranks = MostNotable(trial, verdict, kMaxRanksDrawn);
  LineChart chart = {.x_label = "round: first alone, then together"};
  for (const RankRecord* rank : ranks) {
    std::vector<Point>& line = chart.lines.emplace_back();
    for (const Rounds* phase : {&rank->alone, &rank->together}) {
      for (const StepSplit& round : *phase)
        line.push_back({1.0 + line.size(), 1000 * round.local()});
    }
  }
  return DrawRanks(ranks, chart);
}

Html DrawBurnIn(const Trial& trial, const Verdict& verdict) {
  const std::vector<const RankRecord*> ranks = MostNotable(trial, verdict, kMaxRanksDrawn);
  Html cards = CardOverPeriods(
      "Burn-in: input and compute, in milliseconds a step", *trial.burn_in, ranks,
      [](const RankRecord& rank, size_t period) { return 1000 * rank.burn_in[period].local(); });
  cards += CardOverPeriods(
      "Burn-in: processor time lost to other work, in percent", *trial.burn_in, ranks,
      [](const RankRecord& rank, size_t period) { return 100 * rank.readings[period].contention; });
  const auto draw = [&](std::string_view heading, std::optional<double> PeriodReadings::* gauge) {
    cards += CardOverPeriods(
        heading, *trial.burn_in, ranks,
        [&](const RankRecord& rank, size_t period) { return rank.readings[period].*gauge; });
  };
  draw("Burn-in: temperature, in C", &PeriodReadings::temperature);
  draw("Burn-in: power, in watts", &PeriodReadings::watts);
  draw("Burn-in: clock, in MHz", &PeriodReadings::sm_clock);
  return cards;
}

Html DrawLinkMaps(const Trial& trial) {
  Html cards;
  if (const LinkScope between(trial, /*is_between_hosts=*/true); !between.edges.empty())
    cards += Card("Links between hosts", DrawScope(trial, between, std::nullopt));
  const LinkScope within(trial, /*is_between_hosts=*/false);
  if (within.edges.empty()) return cards;
  const auto worst = std::ranges::min_element(within.edges, {}, [](const auto& edge) {
    return edge.second[0].wrong > 0 ? 0 : SlowestRate(edge.second);
  });
  const std::string& host = trial.ranks[worst->first.first].host;
  const bool is_only_host = trial.ranks.front().host == trial.ranks.back().host;
  return cards +=
         Card(absl::StrCat("Links within ", host, is_only_host ? "" : ", which has the worst"),
              DrawScope(trial, within, host));
}

}  // namespace trainmark::cli::accept
