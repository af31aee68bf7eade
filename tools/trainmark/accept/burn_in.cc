#include "tools/trainmark/accept/burn_in.h"

#include <algorithm>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "common/base/median.h"
#include "common/health/card_health.h"
#include "common/logging/progress_line.h"
#include "common/logging/stragglers.h"
#include "tools/trainmark/accept/devices.h"

namespace trainmark::cli::accept {
namespace {

// A stretch is this many consecutive periods: an eighth of a burn-in.
constexpr size_t kStretch = 15;
// Every stretch is judged, which gives noise many more chances than it has in the short rounds. So
// these are wider than the tolerances there.
constexpr double kGpuStretchTolerance = 0.10;
constexpr double kCpuStretchTolerance = 0.15;
// A rank stumbles in a period if it lags by this many tolerances. It may do so kMaxStumbles times.
constexpr double kStumbleFactor = 3;
constexpr int kMaxStumbles = 2;
// How much slower than at first the whole job may become. Cards lose a few percent as they warm up.
constexpr double kMaxDrift = 0.20;

double MedianOf(std::span<const double> values) { return Median({values.begin(), values.end()}); }

std::string StartOfPeriod(size_t period, const VerdictBuilder& builder) {
  return FormatDuration(period == 0 ? 0 : builder.trial().burn_in->period_ends[period - 1]);
}

struct WorstStretch {
  double median = 0;
  size_t first = 0;
};

// `values` must fill at least one stretch.
WorstStretch FindWorstStretch(std::span<const double> values) {
  WorstStretch worst = {MedianOf(values.first(kStretch))};
  for (size_t first = 1; first + kStretch <= values.size(); ++first) {
    const double median = MedianOf(values.subspan(first, kStretch));
    if (median > worst.median) worst = {median, first};
  }
  return worst;
}

// Returns the period at which the run of high values that includes `stretch` began.
size_t FindOnset(std::span<const double> values, const WorstStretch& stretch, double limit) {
  size_t first = stretch.first;
  while (first > 0 && MedianOf(values.subspan(first - 1, kStretch)) > limit) --first;
  // The median of a stretch rises when the change reaches its middle.
  return first == 0 && values[0] > limit ? 0 : first + kStretch / 2;
}

// Returns how far the rank lagged in its worst stretch.
double JudgeStretches(const RankRecord& rank, const StepPart& part, std::span<const double> excess,
                      double tolerance, VerdictBuilder& builder) {
  const WorstStretch worst = FindWorstStretch(excess);
  if (worst.median > tolerance) {
    builder.AddFinding(
        rank, part.cause,
        absl::StrFormat("from about %s into the burn-in, its %s made it up to %s slower than its "
                        "peers; %s is tolerated",
                        StartOfPeriod(FindOnset(excess, worst, tolerance), builder), part.noun,
                        Percent(worst.median), Percent(tolerance)));
  }
  return worst.median;
}

// Returns how often the rank stumbled.
int JudgeStumbles(const RankRecord& rank, const StepPart& part, std::span<const double> excess,
                  double limit, VerdictBuilder& builder) {
  const auto stumbles = [&](double lag) { return lag > limit; };
  const int count = std::ranges::count_if(excess, stumbles);
  if (count > kMaxStumbles) {
    builder.AddFinding(
        rank, part.cause,
        absl::StrFormat(
            "in %d of the burn-in's %d periods, first at %s, its %s made it over %s "
            "slower than its peers",
            count, excess.size(),
            StartOfPeriod(std::ranges::find_if(excess, stumbles) - excess.begin(), builder),
            part.noun, Percent(limit)));
  }
  return count;
}

void JudgeContentionOverTime(VerdictBuilder& builder) {
  const double limit = builder.AtLeast(kMaxContention);
  double highest = 0;
  for (const RankRecord& rank : builder.trial().ranks) {
    std::vector<double> contention(rank.readings.size());
    std::ranges::transform(rank.readings, contention.begin(), &PeriodReadings::contention);
    const WorstStretch worst = FindWorstStretch(contention);
    highest = std::max(highest, worst.median);
    if (worst.median <= limit) continue;
    builder.AddFinding(
        rank, "contended",
        absl::StrFormat(
            "from about %s into the burn-in, work from outside the job made it wait for "
            "a core up to %.0f%% as long as it ran",
            StartOfPeriod(FindOnset(contention, worst, limit), builder), 100 * worst.median));
  }
  builder.EndCriterion("burn-in: processor time lost to other work", Percent(highest),
                       Percent(limit));
}

// The mean over a long burn-in would hide throttling that starts near its end.
void JudgeThrottlingOverTime(VerdictBuilder& builder) {
  const auto is_throttled = [](const PeriodReadings& one) {
    return one.throttled > kMaxThrottledShare;
  };
  std::optional<int> most;
  for (const RankRecord& rank : builder.trial().ranks) {
    if (rank.readings.empty() || !rank.readings[0].throttled) continue;
    const int count = std::ranges::count_if(rank.readings, is_throttled);
    most = std::max(most.value_or(0), count);
    if (count <= kMaxStumbles) continue;
    const size_t first = std::ranges::find_if(rank.readings, is_throttled) - rank.readings.begin();
    builder.AddFinding(
        rank, "throttled",
        absl::StrFormat("it was throttled in %d of the burn-in's %d periods, first at %s", count,
                        rank.readings.size(), StartOfPeriod(first, builder)));
  }
  if (!most) return;
  builder.EndCriterion("burn-in: periods in which a card was throttled", absl::StrCat(*most),
                       absl::StrCat(kMaxStumbles));
}

// Finds what slows all ranks alike, such as a room that heats up or a network that degrades.
void JudgeDrift(const BurnIn& burn_in, VerdictBuilder& builder) {
  const std::vector<RankRecord>& ranks = builder.trial().ranks;
  std::vector<double> growth;
  for (size_t period = 0; period < burn_in.period_ends.size(); ++period) {
    std::vector<double> steps(ranks.size());
    for (const RankRecord& rank : ranks) steps[rank.rank] = rank.burn_in[period].whole();
    growth.push_back(Median(std::move(steps)));
  }
  const double at_first = MedianOf(std::span(growth).first(kStretch));
  for (double& step : growth) step = step / at_first - 1;
  const WorstStretch worst = FindWorstStretch(growth);
  const double limit = builder.AtLeast(kMaxDrift);
  if (worst.median > limit) {
    const std::string evidence = absl::StrFormat(
        "from about %s into the burn-in, the job's steps took up to %s longer than at first",
        StartOfPeriod(FindOnset(growth, worst, limit), builder), Percent(worst.median));
    // A CPU's speed also depends on what else runs on its chip, even in another virtual machine.
    if (!ranks[0].is_gpu || builder.blames_a_rank()) {
      builder.AddDoubt("%s", evidence);
    } else {
      builder.AddFindingWithoutRank("slowdown", evidence);
    }
  }
  builder.EndCriterion("burn-in: slowdown of the whole job", Percent(worst.median), Percent(limit));
}

void JudgeChecks(const BurnIn& burn_in, VerdictBuilder& builder) {
  int wrong = 0;
  for (const WrongChecks& checks : burn_in.wrong_checks) {
    wrong += checks.count;
    const RankRecord& rank = builder.trial().ranks[checks.rank];
    if (rank.checksums[0] != rank.checksums[1]) {
      builder.AddDoubt("rank %d did not repeat its results in the burn-in either", rank.rank);
      continue;
    }
    builder.AddFinding(
        rank, "corrupt",
        absl::StrFormat("the same steps gave another checksum in %d of the "
                        "burn-in's %d checks, first at %s",
                        checks.count, burn_in.checks, FormatDuration(checks.first_seconds)));
  }
  builder.EndCriterion("burn-in: wrong checksums",
                       absl::StrFormat("%d in %d checks of each rank", wrong, burn_in.checks), "0");
}

void JudgeCheckpoints(const BurnIn& burn_in, VerdictBuilder& builder) {
  if (burn_in.checkpoints.empty()) return;
  int failures = 0;
  for (const CheckpointTiming& timing : burn_in.checkpoints) {
    if (!timing.error.empty() && failures++ == 0)
      builder.AddFindingWithoutRank("checkpoint", timing.error);
  }
  if (burn_in.checkpoints[0].ranks == 1 && builder.trial().ranks.size() > 1)
    builder.AddNote("not all hosts see --out, so rank 0 timed a checkpoint by itself");
  builder.EndCriterion("burn-in: checkpoints that failed",
                       absl::StrCat(failures, " of ", burn_in.checkpoints.size()), "0");
}

}  // namespace

void JudgeBurnInSpeeds(const PeerGroup& group, VerdictBuilder& builder) {
  if (group.size() < 2 || group[0]->burn_in.size() < kStretch) return;
  const double tolerance = builder.options().tolerance.value_or(
      group[0]->is_gpu ? kGpuStretchTolerance : kCpuStretchTolerance);
  std::vector<Rounds> periods(group.size());
  std::ranges::transform(group, periods.begin(), &RankRecord::burn_in);
  for (const StepPart& part : kLocalStepParts) {
    std::vector<std::vector<double>> excess = ExcessOverPeers(periods, part.seconds);
    double worst_lag = 0;
    for (size_t i = 0; i < group.size(); ++i) {
      // With sharded weights the ranks have uneven work, so only a change in the lag counts.
      const double at_first = MedianOf(std::span(excess[i]).first(kStretch));
      for (double& lag : excess[i]) lag -= builder.trial().sharded ? at_first : 0;
      worst_lag =
          std::max(worst_lag, JudgeStretches(*group[i], part, excess[i], tolerance, builder));
    }
    builder.EndCriterion(absl::StrCat("burn-in: lag behind peers in ", part.noun),
                         Percent(worst_lag), Percent(tolerance));
    const double limit = kStumbleFactor * tolerance;
    int most = 0;
    for (size_t i = 0; i < group.size(); ++i)
      most = std::max(most, JudgeStumbles(*group[i], part, excess[i], limit, builder));
    builder.EndCriterion(
        absl::StrFormat("burn-in: periods of lagging by %.0f%% in %s", 100 * limit, part.noun),
        absl::StrCat(most), absl::StrCat(kMaxStumbles));
  }
}

void JudgeBurnIn(const BurnIn& burn_in, VerdictBuilder& builder) {
  if (burn_in.period_ends.size() >= kStretch) {
    JudgeContentionOverTime(builder);
    JudgeDrift(burn_in, builder);
  } else {
    builder.AddNote("the burn-in was too short for changes in speed to be judged");
  }
  JudgeThrottlingOverTime(builder);
  JudgeChecks(burn_in, builder);
  JudgeCheckpoints(burn_in, builder);
  const bool is_short = burn_in.seconds < burn_in.planned_seconds;
  if (is_short) {
    builder.AddDoubt("the burn-in has run for only %s of %s", FormatDuration(burn_in.seconds),
                     FormatDuration(burn_in.planned_seconds));
  } else if (builder.trial().is_unfinished) {
    builder.AddDoubt("its burn-in is complete, but the run had more to measure");
  }
  builder.EndCriterion("burn-in: duration", FormatDuration(burn_in.seconds),
                       "at least " + FormatDuration(burn_in.planned_seconds));
}

}  // namespace trainmark::cli::accept
