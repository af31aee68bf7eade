#include "tools/trainmark/accept/tables.h"

#include <algorithm>
#include <functional>
#include <map>
#include <ranges>
#include <set>
#include <span>
#include <tuple>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "common/logging/progress_line.h"
#include "tools/trainmark/page/chart.h"

namespace trainmark::cli::accept {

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

Cells CriterionCells(const Trial& trial, const Verdict& verdict) {
  Cells cells = {{"criterion", "worst figure", "limit", "outcome"}};
  for (const Criterion& one : verdict.criteria) {
    if (one.workload == trial.workload)
      cells.push_back({one.name, one.figure, one.limit, std::string(one.outcome)});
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
    figures.push_back({Percent(*efficiency), "scaling efficiency"});
  }
  for (const auto& [collective, rate] : trial.bandwidth) {
    figures.push_back({FormatBandwidth(rate), collective});
  }
  if (!trial.burn_in) return figures;
  figures.push_back({Percent(trial.burn_in->goodput["share"]), "goodput of the burn-in"});
  for (const CheckpointTiming& timing : trial.burn_in->checkpoints | std::views::reverse) {
    if (!timing.error.empty()) continue;
    figures.push_back({FormatSeconds(timing.save_seconds), "to save " + FormatBytes(timing.bytes)});
    figures.push_back({FormatSeconds(timing.restore_seconds), "to restore it"});
    break;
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

}  // namespace trainmark::cli::accept
