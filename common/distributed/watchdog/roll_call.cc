#include "common/distributed/watchdog/roll_call.h"

#include <algorithm>
#include <set>
#include <tuple>
#include <utility>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"

namespace trainmark {
namespace {

// For example, "at step 13, evaluating".
std::string DescribeProgress(const RankReport& report) {
  return absl::StrCat(report.step > 0 ? absl::StrCat("at step ", report.step) : "before any step",
                      report.work.empty() ? "" : ", ", report.work);
}

std::vector<int> SilentRanks(std::span<const RankReport> reports, int ranks) {
  std::set<int> silent;
  for (int rank = 0; rank < ranks; ++rank) silent.insert(rank);
  for (const RankReport& report : reports) silent.erase(report.rank);
  return {silent.begin(), silent.end()};
}

// A sort key that puts the rank furthest behind first. A rank that is waiting in a collective sorts
// after all that are not. The step breaks ties, because collectives replayed by a graph are not
// counted.
std::tuple<bool, int64_t, int64_t> ProgressKey(const RankReport& report) {
  return {!report.collective.empty(), report.collectives, report.step};
}

std::vector<int> FurthestBehind(std::span<const RankReport> reports) {
  const auto least = ProgressKey(std::ranges::min(reports, {}, ProgressKey));
  std::set<int> behind;
  for (const RankReport& report : reports) {
    if (ProgressKey(report) == least) behind.insert(report.rank);
  }
  return {behind.begin(), behind.end()};
}

}  // namespace

std::string FormatReport(const RankReport& report) {
  return absl::StrCat(report.rank, "\t", report.step, "\t", report.collectives, "\t", report.work,
                      "\t", report.collective, "\n");
}

std::vector<RankReport> ParseReports(std::string_view lines) {
  std::vector<RankReport> reports;
  for (const std::string_view line : absl::StrSplit(lines, '\n', absl::SkipEmpty())) {
    const std::vector<std::string> fields = absl::StrSplit(line, '\t');
    reports.push_back({std::stoi(fields.at(0)), std::stoll(fields.at(1)), std::stoll(fields.at(2)),
                       fields.at(3), fields.at(4)});
  }
  return reports;
}

std::vector<int> RanksAtFault(std::span<const RankReport> reports, int ranks) {
  std::vector<int> silent = SilentRanks(reports, ranks);
  const auto waits = [](const RankReport& report) { return !report.collective.empty(); };
  if (!silent.empty() || std::ranges::all_of(reports, waits)) return silent;
  // When GPUs hang, their hosts all wait at the same point outside any collective, so no rank can
  // be singled out.
  std::vector<int> behind = FurthestBehind(reports);
  if (ranks > 1 && behind.size() == ranks) behind.clear();
  return behind;
}

std::string DescribeFault(std::vector<RankReport> reports, std::span<const std::string> hosts) {
  std::ranges::sort(reports, {},
                    [](const RankReport& r) { return std::pair(ProgressKey(r), r.rank); });
  const auto waiter =
      std::ranges::find_if(reports, [](const RankReport& r) { return !r.collective.empty(); });
  const std::string held_up =
      waiter == reports.end() ? ""
                              : absl::StrCat("; rank ", waiter->rank, " waited in ",
                                             waiter->collective, " ", DescribeProgress(*waiter));

  if (const std::vector<int> silent = SilentRanks(reports, hosts.size()); !silent.empty()) {
    const bool others_at_work = held_up.empty() && !reports.empty();
    return absl::StrCat("no answer from ", ListRanks(silent, hosts), " (dead, frozen or cut off)",
                        held_up,
                        others_at_work ? "; the others were " + DescribeProgress(reports[0]) : "");
  }
  const std::vector<int> behind = FurthestBehind(reports);
  if (waiter == reports.begin()) {
    return absl::StrCat(
        "every rank waits, so suspect the network or a device: ", ListRanks(behind, hosts), " in ",
        waiter->collective, " ", DescribeProgress(*waiter));
  }
  return absl::StrCat(ListRanks(behind, hosts), " got stuck ", DescribeProgress(reports[0]),
                      held_up);
}

std::string DescribeLostStore(const RankReport& own, std::string_view server) {
  return absl::StrCat(
      "no answer from ", server.empty() ? "the ranks' store" : absl::StrCat("rank 0 on ", server),
      " (dead, frozen or cut off); rank ", own.rank,
      own.collective.empty() ? " was" : " waited in ", own.collective, " ", DescribeProgress(own));
}

std::string TimeoutCause(std::chrono::milliseconds timeout) {
  return absl::StrCat("distributed.timeout_seconds is ", timeout.count() / 1000.0);
}

std::string ShortCause(std::string_view error, std::chrono::milliseconds timeout) {
  if (absl::StrContainsIgnoreCase(error, "timed out") || absl::StrContains(error, "timeout")) {
    return TimeoutCause(timeout);
  }
  // Gloo's messages start with a source location and end with advice.
  if (error.starts_with('[')) error.remove_prefix(error.find("] ") + 2);
  return std::string(error.substr(0, std::min(error.find(". "), error.find('\n'))));
}

std::string ListRanks(std::span<const int> ranks, std::span<const std::string> hosts) {
  constexpr size_t kShown = 16;
  const auto format = [&](std::string* out, int rank) {
    absl::StrAppend(out, rank, hosts.empty() ? "" : " on " + hosts[rank]);
  };
  return absl::StrCat(
      ranks.size() == 1 ? "rank " : "ranks ",
      absl::StrJoin(ranks.first(std::min(ranks.size(), kShown)), ", ", format),
      ranks.size() > kShown ? absl::StrCat(" and ", ranks.size() - kShown, " more") : "");
}

}  // namespace trainmark
