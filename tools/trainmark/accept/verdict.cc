#include "tools/trainmark/accept/verdict.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>
#include <utility>

#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "common/distributed/roll_call.h"

namespace trainmark::cli::accept {
namespace {

// The tolerance falls from the most, for two ranks, toward the least as the peers get more. It
// stays above so many of their deviations, which one healthy rank in a million passes.
constexpr double kMostTolerance = 0.10;
constexpr double kLeastTolerance = 0.03;
constexpr double kDeviations = 4.75;
constexpr double kDeviationsPerMedianDistance = 1.4826;
// A round is disturbed if a rank has this excess. So large a share of such rounds is a doubt.
constexpr double kDisturbance = 0.20;
constexpr double kMostDisturbed = 2.0 / 3;
// A baseline is from another time, so nothing cancels what slows all ranks alike.
constexpr double kGpuBaselineTolerance = 0.10;
constexpr double kCpuBaselineTolerance = 0.20;
constexpr double kBandwidthTolerance = 0.30;

// Ranks with one kind of device.
using Group = std::vector<const RankRecord*>;

struct Part {
  double StepSplit::* seconds;
  const char* cause;
  const char* doing;
};

constexpr Part kInput = {&StepSplit::input, "slow_input", "waits for input"};
constexpr Part kCompute = {&StepSplit::compute, "slow_compute", "computes"};

double ToleranceAmong(std::span<const Lag> lags) {
  std::vector<double> distances(lags.size());
  std::ranges::transform(lags, distances.begin(),
                         [](const Lag& lag) { return std::abs(lag.typical()); });
  const double least = kLeastTolerance + (kMostTolerance - kLeastTolerance) * 2 / lags.size();
  const double deviation = kDeviationsPerMedianDistance * Median(std::move(distances));
  return std::max(least, std::min(kDeviations * deviation, kMostTolerance));
}

class Examination {
 public:
  Examination(const Trial& trial, const Criteria& criteria, Verdict& verdict)
      : trial_(trial), criteria_(criteria), verdict_(verdict) {}

  void Run() {
    if (trial_.failure) JudgeFailure(*trial_.failure);
    std::map<std::string, Group> groups;
    for (const RankRecord& rank : trial_.ranks) groups[rank.kind].push_back(&rank);
    for (const auto& [kind, group] : groups) {
      if (!group[0]->checksums.empty()) JudgeChecksums(group);
      if (group[0]->alone.empty()) continue;
      if (group.size() > 1) {
        JudgeAgainstPeers(group, kCompute);
        JudgeAgainstPeers(group, kInput);
      }
      if (!criteria_.baseline.empty()) {
        JudgeAgainstBaseline(group);
      } else if (group.size() == 1) {
        (trial_.ranks.size() == 1 ? verdict_.notes : verdict_.doubts)
            .push_back(Say("rank %d (%s) has no like device and no --baseline, so its speed is not "
                           "judged",
                           group[0]->rank, kind));
      }
    }
    if (const Trial* baseline = Baseline()) JudgeBandwidth(*baseline);
  }

 private:
  template <typename... Args>
  std::string Say(const absl::FormatSpec<Args...>& format, const Args&... args) const {
    return trial_.workload + ": " + absl::StrFormat(format, args...);
  }

  // A rank has each cause once.
  void Find(const RankRecord& rank, const std::string& cause, std::string evidence) {
    if (!found_.emplace(rank.rank, cause).second) return;
    verdict_.findings.push_back(
        {rank.rank, rank.host, rank.device, trial_.workload, cause, std::move(evidence)});
  }

  void FindOfNoRank(const std::string& cause, std::string evidence) {
    verdict_.findings.push_back({{}, "", "", trial_.workload, cause, std::move(evidence)});
  }

  void JudgeFailure(const Failure& failure) {
    const char* cause = failure.stuck ? "hang" : "crash";
    if (failure.hosts.empty()) FindOfNoRank(cause, failure.message);
    for (const auto& [rank, host] : failure.hosts) {
      const bool known = rank >= 0 && rank < trial_.ranks.size();
      Find(known ? trial_.ranks[rank] : RankRecord{rank, host, "", ""}, cause, failure.message);
    }
  }

  void JudgeChecksums(const Group& group) {
    Group steady;
    std::map<std::string, size_t> votes;
    for (const RankRecord* rank : group) {
      if (rank->checksums[0] != rank->checksums[1]) continue;
      steady.push_back(rank);
      ++votes[rank->checksums[0]];
    }
    if (steady.empty()) {
      verdict_.doubts.push_back(
          Say("no %s repeats its own results, so either all compute wrongly or the step is not "
              "deterministic on them",
              group[0]->kind));
      return;
    }
    const auto& [usual, count] =
        *std::ranges::max_element(votes, {}, [](const auto& vote) { return vote.second; });
    for (const RankRecord* rank : group) {
      const std::string& own = rank->checksums[0];
      if (own != rank->checksums[1]) {
        Find(*rank, "corrupt",
             absl::StrFormat("the same steps gave checksum %s and then %s", own,
                             rank->checksums[1]));
      } else if (2 * count <= steady.size()) {
        Find(*rank, "corrupt",
             absl::StrFormat("a suspect: its checksum is %s, and the %d like devices disagree with "
                             "no majority",
                             own, steady.size()));
      } else if (own != usual) {
        Find(*rank, "corrupt",
             absl::StrFormat("its checksum is %s, and that of %d like devices is %s", own, count,
                             usual));
      }
    }
  }

  void JudgeAgainstPeers(const Group& group, const Part& part) {
    std::vector<Rounds> rounds;
    std::vector<double> medians;
    for (const RankRecord* rank : group) {
      Rounds& own = rounds.emplace_back(rank->alone);
      // With sharded weights, the ranks have uneven work when they are together.
      if (!trial_.sharded) own.insert(own.end(), rank->together.begin(), rank->together.end());
      medians.push_back(MedianSplit(own).*part.seconds);
    }
    const std::vector<std::vector<double>> excess = ExcessOverPeers(rounds, part.seconds);
    std::vector<Lag> lags(group.size());
    std::ranges::transform(excess, lags.begin(), Lag::Of);
    const double tolerance = criteria_.tolerance.value_or(ToleranceAmong(lags));
    std::set<int> wavering;
    std::set<int> disturbing;
    std::set<size_t> disturbed;
    for (size_t i = 0; i < group.size(); ++i) {
      const Lag& lag = lags[i];
      if (lag.Lasts(tolerance)) {
        std::vector<double> peers = medians;
        peers.erase(peers.begin() + i);
        Find(*group[i], part.cause,
             absl::StrFormat("it %s for %.2f ms a step, and its peers for %.2f ms: %.1f%% slower, "
                             "where %.1f%% is tolerated",
                             part.doing, 1000 * medians[i], 1000 * Median(std::move(peers)),
                             100 * lag.typical(), 100 * tolerance));
        continue;
      }
      if (lag.typical() > tolerance) wavering.insert(group[i]->rank);
      for (size_t round = 0; round < excess[i].size(); ++round) {
        if (excess[i][round] <= std::max(kDisturbance, tolerance)) continue;
        disturbed.insert(round);
        disturbing.insert(group[i]->rank);
      }
    }
    if (disturbed.size() >= kMostDisturbed * excess[0].size()) wavering.merge(disturbing);
    if (wavering.empty()) return;
    verdict_.doubts.push_back(
        Say("%s comes and goes, on %s; run again when nothing else uses the machines", part.cause,
            ListRanks(std::vector(wavering.begin(), wavering.end()))));
  }

  // The one with the same work, or null.
  const Trial* Baseline() const {
    const auto found = std::ranges::find_if(criteria_.baseline, [&](const Trial& good) {
      return good.workload == trial_.workload && Unlike(good).empty();
    });
    return found == criteria_.baseline.end() ? nullptr : &*found;
  }

  std::string Unlike(const Trial& good) const {
    std::vector<std::string> changes;
    for (const auto& [key, value] : trial_.work.items()) {
      const Json theirs = good.work.value(key, Json());
      if (theirs == value) continue;
      changes.push_back(absl::StrFormat("%s is %s, not %s", key, ToText(theirs), ToText(value)));
    }
    return absl::StrJoin(changes, ", and ");
  }

  void JudgeAgainstBaseline(const Group& group) {
    const Trial* baseline = Baseline();
    if (baseline == nullptr) {
      const auto near = std::ranges::find(criteria_.baseline, trial_.workload, &Trial::workload);
      verdict_.doubts.push_back(near == criteria_.baseline.end()
                                    ? Say("the baseline lacks this workload")
                                    : Say("the baseline does not fit: its %s", Unlike(*near)));
      return;
    }
    Rounds medians;
    for (const RankRecord& good : baseline->ranks) {
      if (good.kind == group[0]->kind && !good.alone.empty())
        medians.push_back(MedianSplit(good.alone));
    }
    if (medians.empty()) {
      verdict_.doubts.push_back(Say("the baseline has no device like %s", group[0]->kind));
      return;
    }
    for (const RankRecord* rank : group) {
      for (const Part& part : {kCompute, kInput}) JudgeAgainst(MedianSplit(medians), *rank, part);
    }
  }

  void JudgeAgainst(const StepSplit& good, const RankRecord& rank, const Part& part) {
    const double tolerance =
        criteria_.tolerance.value_or(rank.is_gpu ? kGpuBaselineTolerance : kCpuBaselineTolerance);
    std::vector<double> excess(rank.alone.size());
    std::ranges::transform(rank.alone, excess.begin(), [&](const StepSplit& round) {
      return (round.*part.seconds - good.*part.seconds) / good.local();
    });
    const Lag lag = Lag::Of(excess);
    if (lag.Lasts(tolerance)) {
      Find(rank, part.cause,
           absl::StrFormat("alone it %s for %.2f ms a step, and the baseline for %.2f ms: %.1f%% "
                           "slower, where %.1f%% is tolerated",
                           part.doing, 1000 * MedianSplit(rank.alone).*part.seconds,
                           1000 * good.*part.seconds, 100 * lag.typical(), 100 * tolerance));
    } else if (lag.typical() > tolerance) {
      verdict_.doubts.push_back(Say("rank %d is slower than the baseline at times", rank.rank));
    }
  }

  void JudgeBandwidth(const Trial& baseline) {
    if (trial_.bandwidth.empty()) return;
    if (baseline.ranks.size() != trial_.ranks.size()) {
      verdict_.notes.push_back(
          Say("the baseline has another number of ranks, so bandwidth is not judged"));
      return;
    }
    for (const auto& [collective, rate] : trial_.bandwidth) {
      const auto good = baseline.bandwidth.find(collective);
      if (good == baseline.bandwidth.end() || rate >= (1 - kBandwidthTolerance) * good->second)
        continue;
      FindOfNoRank("slow_network",
                   absl::StrFormat("%s moves %.3g GB/s, and the baseline's %.3g GB/s", collective,
                                   rate / 1e9, good->second / 1e9));
    }
  }

  const Trial& trial_;
  const Criteria& criteria_;
  Verdict& verdict_;
  std::set<std::pair<int, std::string>> found_;
};

}  // namespace

std::string_view Verdict::word() const {
  return !findings.empty() ? "fail" : !doubts.empty() ? "inconclusive" : "pass";
}

std::string Verdict::HostsToExclude() const {
  std::set<std::string> hosts;
  // Slurm knows a node without its domain.
  for (const Finding& finding : findings)
    hosts.insert(finding.host.substr(0, finding.host.find('.')));
  hosts.erase("");
  return absl::StrJoin(hosts, ",");
}

Verdict Judge(std::span<const Trial> trials, const Criteria& criteria) {
  Verdict verdict;
  for (const Trial& trial : trials) Examination(trial, criteria, verdict).Run();
  return verdict;
}

}  // namespace trainmark::cli::accept
