#include "tools/trainmark/accept/page.h"

#include <algorithm>
#include <map>
#include <optional>
#include <set>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "common/base/version.h"
#include "common/logging/progress_line.h"
#include "tools/trainmark/accept/charts.h"
#include "tools/trainmark/accept/devices.h"
#include "tools/trainmark/accept/tables.h"
#include "tools/trainmark/page/chart.h"
#include "tools/trainmark/page/html.h"

namespace trainmark::cli::accept {
namespace {

Html ToTable(const Cells& cells) {
  std::vector<Row> rows(cells.size());
  for (size_t i = 0; i < rows.size(); ++i) rows[i].assign(cells[i].begin(), cells[i].end());
  return Table(rows[0], std::span(rows).subspan(1));
}

Html Caption(std::string_view text) { return Html::Tag("p class=quiet", {text}); }

Html WideCard(std::string_view heading, const Html& body) {
  return Card(heading, body, /*wide=*/true);
}

// Leaves out the columns in which no row has anything to show.
Cells WithoutEmptyColumns(const Cells& cells) {
  Cells kept(cells.size());
  for (size_t column = 0; column < cells[0].size(); ++column) {
    if (std::all_of(cells.begin() + 1, cells.end(),
                    [&](const auto& row) { return row[column].empty(); })) {
      continue;
    }
    for (size_t row = 0; row < cells.size(); ++row) kept[row].push_back(cells[row][column]);
  }
  return kept;
}

Html SystemTable(std::span<const Trial> trials) {
  const Trial& first = trials[0];
  std::set<std::string> hosts;
  std::map<std::string, int> devices;
  for (const RankRecord& rank : first.ranks) {
    hosts.insert(rank.host);
    ++devices[rank.device_name];
  }
  std::vector<Row> rows = {{"date", first.started.empty() ? "not recorded" : first.started}};
  rows.push_back({"hosts", hosts.size() > 8 ? absl::StrCat(hosts.size(), ", listed below")
                                            : absl::StrJoin(hosts, ", ")});
  for (const auto& [name, count] : devices)
    rows.push_back({"ranks", absl::StrCat(count, " on ", name)});
  for (const auto& [name, versions] : first.software)
    rows.push_back({name, absl::StrJoin(versions, ", ")});
  return Table({}, rows);
}

Html SignatureTable() {
  Html table = Html::Tag("tr", {Html::Tag("th"), Html::Tag("th", {"name"}),
                                Html::Tag("th", {"date"}), Html::Tag("th", {"signature"})});
  for (const char* party : {"supplier", "buyer"}) {
    table += Html::Tag(
        "tr", {Html::Tag("td", {party}), Html::Tag("td"), Html::Tag("td"), Html::Tag("td")});
  }
  return Html::Tag("table class=signatures", {table}) += Caption(
             "To check this verdict, give the same folder's measurements.json to trainmark "
             "accept --measurements, with the same baseline and tolerance.");
}

Html CriteriaTable(const Trial& trial, const Verdict& verdict) {
  const Cells cells = CriterionCells(trial, verdict);
  std::vector<Row> rows;
  for (const std::vector<std::string>& row : std::span(cells).subspan(1)) {
    rows.emplace_back(row.begin(), row.end()).back() =
        Html::Tag("b class=" + row.back(), {row.back()});
  }
  return Table(Row(cells[0].begin(), cells[0].end()), rows);
}

// Lists every device, since this is the record of what was accepted.
Html DeviceTable(const Trial& trial) {
  Cells cells = {{"rank", "host", "device", "serial number"}};
  for (const RateKind* kind : kRateKinds) cells[0].emplace_back(kind->name);
  cells[0].insert(cells[0].end(), {"hottest", "mean power", "mean clock"});
  for (const RankRecord& rank : trial.ranks) {
    const CardRecord card = rank.card.value_or(CardRecord());
    std::vector<std::string>& row = cells.emplace_back();
    row = {absl::StrCat(rank.rank), rank.host, rank.device,
           card.serial.empty() ? card.uuid : card.serial};
    for (const RateKind* kind : kRateKinds)
      row.push_back(rank.rates.contains(kind->key) ? kind->Format(rank.rates.at(kind->key)) : "");
    for (const auto& [gauge, unit] :
         {std::pair(Gauge::kTemperature, "C"), {Gauge::kPower, "W"}, {Gauge::kSmClock, "MHz"}}) {
      const std::optional<double> value = card.health[gauge];
      row.push_back(value ? absl::StrFormat("%.0f %s", *value, unit) : "");
    }
  }
  Html table = ToTable(WithoutEmptyColumns(cells));
  if (trial.ranks.size() <= kMaxRanksListed) return table;
  return Html::Tag(
      "details",
      {Html::Tag("summary", {absl::StrCat("All ", trial.ranks.size(), " devices")}), table});
}

Html SweepTable(const Trial& trial) {
  Cells cells = {{"size"}};
  for (const auto& [collective, points] : trial.sweep) {
    cells[0].push_back(collective);
    for (size_t i = 0; i < points.size(); ++i) {
      if (i + 1 == cells.size()) cells.push_back({FormatBytes(points[i].bytes)});
      cells[i + 1].resize(cells[0].size());
      cells[i + 1].back() = absl::StrCat(FormatBandwidth(points[i].bus_bandwidth), " in ",
                                         FormatSeconds(points[i].seconds));
    }
  }
  return ToTable(cells) += Caption("Bus bandwidth as nccl-tests defines it, and the median time.");
}

Html CheckpointTable(const BurnIn& burn_in) {
  Cells cells = {{"size", "saving", "restoring"}};
  for (const CheckpointTiming& timing : burn_in.checkpoints) {
    if (!timing.error.empty()) continue;
    cells.push_back({FormatBytes(timing.bytes), FormatSeconds(timing.save_seconds),
                     FormatSeconds(timing.restore_seconds)});
  }
  return ToTable(cells);
}

Html Section(const Trial& trial, const Verdict& verdict) {
  Html tiles;
  for (const Figure& figure : FiguresOf(trial)) tiles += Tile(figure.value, figure.caption);
  Html cards = WideCard("Criteria", CriteriaTable(trial, verdict));
  if (trial.burn_in) {
    cards += DrawBurnIn(trial, verdict);
    cards += Card("Burn-in: where the time went", DrawGoodput(trial.burn_in->goodput) +=
                                                  Caption("Evaluation is the time of the checks."));
    cards += Card("Burn-in: checkpoints", CheckpointTable(*trial.burn_in));
  }
  cards += DrawLinkMaps(trial);
  if (const std::optional<StepSplit> step = trial.MedianStep(&RankRecord::together)) {
    const Part parts[] = {{"Waiting for input", step->input},
                          {"Computing", step->compute},
                          {"Waiting in collectives", step->collectives}};
    cards += Card("The median rank's step", DrawParts(parts));
  }
  if (!trial.ranks.empty()) {
    cards += Card("Input and compute, in milliseconds a step", DrawRounds(trial, verdict));
    if (!trial.sweep.empty()) cards += WideCard("Collectives", SweepTable(trial));
    cards += WideCard("Ranks", ToTable(RankCells(trial, verdict)) += Caption(Legend(trial)));
    cards += WideCard("Devices", DeviceTable(trial));
  }
  return Html::Tag("div", {Html::Tag("h2", {Heading(trial)}), Html::Tag("div class=tiles", {tiles}),
                           Html::Tag("div class=cards", {cards})});
}

}  // namespace

std::string ToPage(const Verdict& verdict, std::span<const Trial> trials) {
  const std::string title = absl::StrCat("Acceptance: ", verdict.outcome());
  Html page = Html::Tag(absl::StrCat("h1 class=", verdict.outcome()), {title});
  page += Caption("Trainmark report. Judged by version " + VersionAndCommit() + ".");
  for (const std::string& doubt : verdict.doubts) page += Html::Tag("div class=notice", {doubt});
  if (!verdict.findings.empty()) {
    Html findings = ToTable(FindingCells(verdict, verdict.findings.size()));
    if (const std::string hosts = verdict.HostsToExclude(); !hosts.empty()) {
      findings += Html::Tag("p", {"For Slurm's --exclude: ", Html::Tag("code", {hosts})});
    }
    page += Html::Tag("div class='cards findings'", {WideCard("Findings", findings)});
  }
  Html front = Card("System", SystemTable(trials)) += Card("Signatures", SignatureTable());
  Html notes;
  for (const std::string& note : verdict.notes) notes += Html::Tag("li", {note});
  if (!verdict.notes.empty()) front += WideCard("Notes", Html::Tag("ul", {notes}));
  page += Html::Tag("div class=cards", {front});
  for (const Trial& trial : trials) page += Section(trial, verdict);
  return Html::Tag("main", {page}).ToPage(title);
}

}  // namespace trainmark::cli::accept
