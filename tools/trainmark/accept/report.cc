#include "tools/trainmark/accept/report.h"

#include <algorithm>
#include <optional>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "tools/trainmark/accept/tables.h"

namespace trainmark::cli::accept {
namespace {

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
      absl::StrAppendFormat(&text, "  %-24s%s\n", figure.caption, figure.value);
    }
    absl::StrAppend(&text, "\n", Align(CriterionCells(trial, verdict)), "\n");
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

Json ToJson(const Verdict& verdict, std::span<const Trial> trials) {
  Json findings = Json::array();
  for (const Finding& finding : verdict.findings) {
    findings.push_back({{"rank", OrNull(finding.rank)},
                        {"cause", finding.cause},
                        {"host", finding.host},
                        {"device", finding.device},
                        {"workload", finding.workload},
                        {"evidence", finding.evidence},
                        {"peer_rank", OrNull(finding.peer_rank)},
                        {"peer_host", finding.peer_host}});
  }
  Json criteria = Json::array();
  for (const Criterion& one : verdict.criteria) {
    criteria.push_back({{"workload", one.workload},
                        {"name", one.name},
                        {"figure", one.figure},
                        {"limit", one.limit},
                        {"outcome", one.outcome}});
  }
  Json workloads = Json::array();
  for (const Trial& trial : trials) {
    workloads.push_back({{"workload", trial.workload},
                         {"world_size", trial.ranks.size()},
                         {"samples_per_second", OrNull(SamplesPerSecond(trial))},
                         {"scaling_efficiency", OrNull(trial.ScalingEfficiency())},
                         {"bandwidth", trial.bandwidth},
                         {"goodput", trial.burn_in ? trial.burn_in->goodput : Json()}});
  }
  return {{"format_version", kFormatVersion},
          {"verdict", verdict.outcome()},
          {"findings", findings},
          {"doubts", verdict.doubts},
          {"notes", verdict.notes},
          {"criteria", criteria},
          {"exclude", verdict.HostsToExclude()},
          {"workloads", workloads}};
}

}  // namespace trainmark::cli::accept
