#include "tools/trainmark/accept/baseline.h"

#include <algorithm>
#include <map>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "common/distributed/watchdog/roll_call.h"
#include "common/logging/stragglers.h"

namespace trainmark::cli::accept {
namespace {

// These are wider than the tolerances among peers. A baseline was measured at another time, so
// noise that slows all ranks alike does not cancel out.
constexpr double kGpuTolerance = 0.10;
constexpr double kCpuTolerance = 0.20;
constexpr double kNetworkTolerance = 0.30;

double ToleranceFor(const RankRecord& rank) { return rank.is_gpu ? kGpuTolerance : kCpuTolerance; }

std::string DescribeWorkDifferences(const Trial& good, const Trial& trial) {
  std::vector<std::string> changes;
  for (const auto& [key, value] : trial.work.items()) {
    const Json theirs = good.work.value(key, Json());
    if (theirs == value) continue;
    changes.push_back(absl::StrFormat("%s is %s, not %s", key, ToText(theirs), ToText(value)));
  }
  return absl::StrJoin(changes, ", and ");
}

// Adds a finding if the rank is consistently slower than `good`, and raises `worst_lag` to its lag.
// Returns whether it is slower only intermittently.
bool JudgeRank(const RankRecord& rank, const StepSplit& good, double tolerance, double& worst_lag,
               VerdictBuilder& builder) {
  bool unsteady = false;
  for (const StepPart& part : kLocalStepParts) {
    std::vector<double> excess(rank.alone.size());
    std::ranges::transform(rank.alone, excess.begin(), [&](const StepSplit& round) {
      return (round.*part.seconds - good.*part.seconds) / good.local();
    });
    const Lag lag = Lag::Of(excess);
    worst_lag = std::max(worst_lag, lag.typical());
    if (!lag.IsPersistent(tolerance)) {
      unsteady |= lag.typical() > tolerance;
      continue;
    }
    builder.AddFinding(
        rank, part.cause,
        absl::StrFormat("alone it %s for %.2f ms a step, which makes it %.1f%% slower "
                        "than the baseline; %.1f%% is tolerated",
                        part.verb, 1000 * MedianSplit(rank.alone).*part.seconds,
                        100 * lag.typical(), 100 * tolerance));
  }
  return unsteady;
}

void JudgeSpeed(const Trial& good, std::optional<double> tolerance, VerdictBuilder& builder) {
  std::map<std::string, Rounds> medians;
  for (const RankRecord& rank : good.ranks) medians[rank.kind].push_back(MedianSplit(rank.alone));
  std::map<std::string, StepSplit> usual;
  for (const auto& [kind, splits] : medians) usual[kind] = MedianSplit(splits);
  std::map<std::string, std::vector<int>> unlike;
  std::vector<int> unsteady;
  double worst_lag = 0;
  for (const RankRecord& rank : builder.trial().ranks) {
    if (!usual.contains(rank.kind)) {
      unlike[rank.kind].push_back(rank.rank);
    } else if (JudgeRank(rank, usual[rank.kind], tolerance.value_or(ToleranceFor(rank)), worst_lag,
                         builder)) {
      unsteady.push_back(rank.rank);
    }
  }
  for (const auto& [kind, ranks] : unlike) {
    builder.AddDoubt("the baseline has no device like that of %s (%s)", ListRanks(ranks), kind);
  }
  if (!unsteady.empty())
    builder.AddDoubt("the baseline is at times well ahead of %s", ListRanks(unsteady));
  builder.EndCriterion("lag behind the baseline, alone", Percent(worst_lag),
                       Percent(tolerance.value_or(ToleranceFor(good.ranks[0]))));
}

// Ranks that share too little power, cooling or memory bandwidth may be slow only in the `together`
// rounds.
void JudgeSpeedTogether(const Trial& good, std::optional<double> tolerance,
                        VerdictBuilder& builder) {
  const std::optional<StepSplit> step = builder.trial().MedianStep(&RankRecord::together);
  if (!step || builder.blames_a_rank()) return;
  if (good.ranks.size() != builder.trial().ranks.size()) return;
  const double excess = step->local() / good.MedianStep(&RankRecord::together)->local() - 1;
  const double limit = tolerance.value_or(ToleranceFor(good.ranks[0]));
  if (excess > limit) {
    builder.AddDoubt(
        "together, input and compute take most ranks %.0f%% longer than the baseline's",
        100 * excess);
  }
  builder.EndCriterion("lag behind the baseline, together", Percent(excess), Percent(limit));
}

void JudgeNetwork(const Trial& good, VerdictBuilder& builder) {
  const Trial& trial = builder.trial();
  if (trial.bandwidth.empty()) return;
  if (good.ranks.size() != trial.ranks.size()) {
    return builder.AddNote(
        "the baseline has another number of ranks, so the network is not judged");
  }
  for (const auto& [collective, rate] : trial.bandwidth) {
    const auto usual = good.bandwidth.find(collective);
    if (usual == good.bandwidth.end()) continue;
    const double floor = (1 - kNetworkTolerance) * usual->second;
    if (rate < floor) {
      builder.AddFindingWithoutRank(
          "slow_network", absl::StrFormat("%s moves %s, and the baseline's %s", collective,
                                          FormatBandwidth(rate), FormatBandwidth(usual->second)));
    }
    builder.EndCriterion("bus bandwidth of " + collective, FormatBandwidth(rate),
                         "at least " + FormatBandwidth(floor));
  }
  const std::optional<StepSplit> step = trial.MedianStep(&RankRecord::together);
  const StepSplit usual = *good.MedianStep(&RankRecord::together);
  if (!step || builder.blames_a_rank()) return;
  const double excess = (step->collectives - usual.collectives) / usual.whole();
  if (excess > kNetworkTolerance) {
    builder.AddFindingWithoutRank(
        "slow_network",
        absl::StrFormat("a step waits %.2f ms in collectives, and the baseline's %.2f ms",
                        1000 * step->collectives, 1000 * usual.collectives));
  }
  builder.EndCriterion("lag behind the baseline in collectives", Percent(excess),
                       Percent(kNetworkTolerance));
}

}  // namespace

void JudgeAgainstBaseline(VerdictBuilder& builder) {
  const Trial* good = builder.baseline();
  const std::string changes =
      good != nullptr ? DescribeWorkDifferences(*good, builder.trial()) : "";
  const bool fits = good != nullptr && changes.empty();
  if (good == nullptr) builder.AddDoubt("the baseline lacks this workload");
  if (!changes.empty()) builder.AddDoubt("the baseline does not fit: its %s", changes);
  builder.EndCriterion("work of the baseline", fits ? "the same" : "different", "the same");
  if (!fits) return;
  JudgeSpeed(*good, builder.options().tolerance, builder);
  JudgeSpeedTogether(*good, builder.options().tolerance, builder);

  JudgeNetwork(*good, builder);
}

}  // namespace trainmark::cli::accept
