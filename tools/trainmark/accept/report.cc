#include "tools/trainmark/accept/report.h"

#include <algorithm>
#include <functional>
#include <map>
#include <optional>
#include <set>
#include <tuple>
#include <utility>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "tools/trainmark/page/chart.h"
#include "tools/trainmark/page/html.h"

namespace trainmark::cli::accept {
namespace {

constexpr size_t kMaxRanksListed = 32;
constexpr size_t kMaxRanksDrawn = 8;

// The first row is the header.
using Cells = std::vector<std::vector<std::string>>;

struct Figure {
  std::string value;
  std::string caption;
};

// Picks up to `limit` ranks, preferring those with a finding and then the slowest. Returns them in
// rank order.
std::vector<const RankRecord*> MostNotable(const Trial& trial, const Verdict& verdict,
                                           size_t limit) {
  std::set<std::optional<int>> blamed;
  for (const Finding& finding : verdict.findings) blamed.insert(finding.rank);
  std::vector<std::tuple<bool, double, int>> order;
  order.reserve(trial.ranks.size());
  for (const RankRecord& rank : trial.ranks) {
    const double seconds = rank.alone.empty() ? 0 : MedianSplit(rank.alone).local();
    order.emplace_back(!blamed.contains(rank.rank), -seconds, rank.rank);
  }
  std::ranges::sort(order);
  std::vector<const RankRecord*> ranks(std::min(limit, order.size()));
  for (size_t i = 0; i < ranks.size(); ++i) ranks[i] = &trial.ranks[std::get<int>(order[i])];
  std::ranges::sort(ranks, {}, &RankRecord::rank);
  return ranks;
}

Cells RankCells(const Trial& trial, const Verdict& verdict) {
  Cells cells = {{"rank", "host", "device", "alone", "input", "compute", "waiting", "checksum"}};
  for (const RankRecord* rank : MostNotable(trial, verdict, kMaxRanksListed)) {
    const auto time = [](const Rounds& rounds, auto part) {
      return rounds.empty()
                 ? "-"
                 : absl::StrFormat("%.2f", 1000 * std::invoke(part, MedianSplit(rounds)));
    };
    cells.push_back({absl::StrCat(rank->rank), rank->host, rank->device,
                     time(rank->alone, &StepSplit::whole), time(rank->together, &StepSplit::input),
                     time(rank->together, &StepSplit::compute),
                     time(rank->together, &StepSplit::collectives),
                     rank->checksums.empty() ? "-" : rank->checksums[0]});
  }
  return cells;
}

std::string Legend(const Trial& trial) {
  return absl::StrCat("Milliseconds a step: alone, and its three parts when together.",
                      trial.ranks.size() > kMaxRanksListed
                          ? " Listed are the ranks with a finding, and the slowest."
                          : "");
}

Cells FindingCells(const Verdict& verdict, size_t limit) {
  Cells cells = {{"rank", "host", "device", "workload", "cause", "evidence"}};
  for (const Finding& finding :
       std::span(verdict.findings).first(std::min(limit, verdict.findings.size()))) {
    cells.push_back({finding.rank ? absl::StrCat(*finding.rank) : "-", finding.host, finding.device,
                     finding.workload, finding.cause, finding.evidence});
  }
  return cells;
}

std::optional<double> SamplesPerSecond(const Trial& trial) {
  const std::optional<StepSplit> together = trial.MedianStep(&RankRecord::together);
  if (!together) return std::nullopt;
  return trial.work.value("samples_per_rank", 0.0) * trial.ranks.size() / together->whole();
}

std::vector<Figure> FiguresOf(const Trial& trial) {
  std::vector<Figure> figures;
  if (const std::optional<double> speed = SamplesPerSecond(trial)) {
    figures.push_back({absl::StrFormat("%.1f", *speed), "samples a second"});
  }
  if (const std::optional<double> efficiency = trial.ScalingEfficiency()) {
    figures.push_back({absl::StrFormat("%.1f%%", 100 * *efficiency), "scaling efficiency"});
  }
  for (const auto& [collective, rate] : trial.bandwidth) {
    figures.push_back({absl::StrFormat("%.3g GB/s", rate / 1e9), collective});
  }
  return figures;
}

std::string Heading(const Trial& trial) {
  if (trial.ranks.empty()) return trial.workload + ": nothing was measured";
  std::map<std::string, int> kinds;
  for (const RankRecord& rank : trial.ranks) ++kinds[rank.kind];
  const auto format = [](std::string* out, const auto& kind) {
    absl::StrAppend(out, kind.second, " x ", kind.first);
  };
  return absl::StrFormat("%s (%s) on %s", trial.workload, trial.work.value("preset", ""),
                         absl::StrJoin(kinds, " and ", format));
}

std::string Align(const Cells& cells) {
  std::vector<int> widths(cells[0].size());
  for (const auto& row : cells) {
    for (size_t i = 0; i < row.size(); ++i) widths[i] = std::max<int>(widths[i], row[i].size());
  }
  std::string text;
  for (const auto& row : cells) {
    for (size_t i = 0; i < row.size(); ++i)
      absl::StrAppendFormat(&text, "  %-*s", widths[i], row[i]);
    absl::StripTrailingAsciiWhitespace(&text);
    text += "\n";
  }
  return text;
}

Html ToTable(const Cells& cells) {
  std::vector<Row> rows(cells.size());
  for (size_t i = 0; i < rows.size(); ++i) rows[i].assign(cells[i].begin(), cells[i].end());
  return Table(rows[0], std::span(rows).subspan(1));
}

Html DrawRounds(const Trial& trial, const Verdict& verdict) {
  LineChart chart = {.x_label = "round: first alone, then together", .from_zero = true};
  Html legend;
  for (const RankRecord* rank : MostNotable(trial, verdict, kMaxRanksDrawn)) {
    legend += Swatch(chart.lines.size()) += absl::StrCat("rank ", rank->rank, " \u2003");
    std::vector<Point>& line = chart.lines.emplace_back();
    for (const Rounds* phase : {&rank->alone, &rank->together}) {
      for (const StepSplit& round : *phase)
        line.push_back({1.0 + line.size(), 1000 * round.local()});
    }
  }
  return Draw(chart) += Html::Tag("div", {legend});
}

Html Section(const Trial& trial, const Verdict& verdict) {
  Html section = Html::Tag("h2", {Heading(trial)});
  if (trial.ranks.empty()) return section;
  Html tiles;
  for (const Figure& figure : FiguresOf(trial)) tiles += Tile(figure.value, figure.caption);
  const StepSplit step = trial.MedianStep(&RankRecord::together).value_or(StepSplit());
  const Part parts[] = {{"Waiting for input", step.input},
                        {"Computing", step.compute},
                        {"Waiting in collectives", step.collectives}};
  const Html ranks = ToTable(RankCells(trial, verdict)) +=
      Html::Tag("p class=quiet", {Legend(trial)});
  section += Html::Tag("div class=tiles", {tiles});
  return section +=
         Html::Tag("div class=cards",
                   {Card("Input and compute, in milliseconds a step", DrawRounds(trial, verdict)),
                    Card("The median rank's step", DrawParts(parts)),
                    Card("Ranks", ranks, /*wide=*/true)});
}

template <typename Value>
Json OrNull(const std::optional<Value>& value) {
  return value ? Json(*value) : Json();
}

}  // namespace

std::string Describe(const Verdict& verdict, std::span<const Trial> trials) {
  std::string text;
  for (const Trial& trial : trials) {
    absl::StrAppend(&text, Heading(trial), "\n");
    if (!trial.ranks.empty()) {
      absl::StrAppend(&text, Align(RankCells(trial, verdict)), "  ", Legend(trial), "\n");
    }
    for (const Figure& figure : FiguresOf(trial)) {
      absl::StrAppendFormat(&text, "  %-20s%s\n", figure.caption, figure.value);
    }
  }
  if (const size_t count = verdict.findings.size(); count > 0) {
    absl::StrAppend(&text, "findings\n", Align(FindingCells(verdict, kMaxRanksListed)));
    if (count > kMaxRanksListed)
      absl::StrAppend(&text, "  and ", count - kMaxRanksListed, " more\n");
  }
  for (const std::string& doubt : verdict.doubts) absl::StrAppend(&text, "in doubt: ", doubt, "\n");
  for (const std::string& note : verdict.notes) absl::StrAppend(&text, "note: ", note, "\n");
  if (const std::string hosts = verdict.HostsToExclude(); !hosts.empty()) {
    absl::StrAppend(&text, "for Slurm's --exclude: ", hosts, "\n");
  }
  return absl::StrCat(text, "verdict: ", verdict.outcome(), "\n");
}

std::string ToPage(const Verdict& verdict, std::span<const Trial> trials) {
  const std::string title = absl::StrCat("Acceptance: ", verdict.outcome());
  Html page = Html::Tag(absl::StrCat("h1 class=", verdict.outcome()), {title});
  page += Html::Tag("p class=quiet", {"Trainmark report."});
  for (const auto* remarks : {&verdict.doubts, &verdict.notes}) {
    for (const std::string& remark : *remarks) page += Html::Tag("div class=notice", {remark});
  }
  if (!verdict.findings.empty()) {
    Html findings = ToTable(FindingCells(verdict, verdict.findings.size()));
    if (const std::string hosts = verdict.HostsToExclude(); !hosts.empty()) {
      findings += Html::Tag("p", {"For Slurm's --exclude: ", Html::Tag("code", {hosts})});
    }
    page += Html::Tag("div class='cards findings'", {Card("Findings", findings, /*wide=*/true)});
  }
  for (const Trial& trial : trials) page += Section(trial, verdict);
  return Html::Tag("main", {page}).ToPage(title);
}

Json ToJson(const Verdict& verdict, std::span<const Trial> trials) {
  Json findings = Json::array();
  for (const Finding& finding : verdict.findings) {
    findings.push_back({{"rank", OrNull(finding.rank)},
                        {"cause", finding.cause},
                        {"host", finding.host},
                        {"device", finding.device},
                        {"workload", finding.workload},
                        {"evidence", finding.evidence}});
  }
  Json workloads = Json::array();
  for (const Trial& trial : trials) {
    workloads.push_back({{"workload", trial.workload},
                         {"world_size", trial.ranks.size()},
                         {"samples_per_second", OrNull(SamplesPerSecond(trial))},
                         {"scaling_efficiency", OrNull(trial.ScalingEfficiency())},
                         {"bandwidth", trial.bandwidth}});
  }
  return {{"format_version", kFormatVersion},
          {"verdict", verdict.outcome()},
          {"findings", findings},
          {"doubts", verdict.doubts},
          {"notes", verdict.notes},
          {"exclude", verdict.HostsToExclude()},
          {"workloads", workloads}};
}

}  // namespace trainmark::cli::accept
