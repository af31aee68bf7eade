#include "tools/trainmark/accept/judge.h"

#include <algorithm>
#include <map>
#include <set>
#include <string>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "tools/trainmark/accept/baseline.h"
#include "tools/trainmark/accept/burn_in.h"
#include "tools/trainmark/accept/cards.h"
#include "tools/trainmark/accept/devices.h"
#include "tools/trainmark/accept/links.h"
#include "tools/trainmark/accept/peers.h"

namespace trainmark::cli::accept {
namespace {

void JudgeFailure(const Failure& failure, VerdictBuilder& builder) {
  const std::vector<RankRecord>& ranks = builder.trial().ranks;
  const char* cause = failure.stuck ? "hang" : "crash";
  if (failure.hosts.empty()) builder.AddFindingWithoutRank(cause, failure.message);
  for (const auto& [rank, host] : failure.hosts) {
    const bool known = rank >= 0 && rank < ranks.size();
    builder.AddFinding(known ? ranks[rank] : RankRecord{rank, host, "", ""}, cause,
                       failure.message);
  }
  if (absl::StrContains(failure.message, "out of memory")) {
    builder.AddNote("on cards of under 40 GB, lower the batch: -- probe.samples_per_rank=N");
  }
}

void JudgeChecksums(const PeerGroup& group, VerdictBuilder& builder) {
  size_t steady = 0;
  std::map<std::string, size_t> votes;
  for (const RankRecord* rank : group) {
    if (rank->checksums[0] != rank->checksums[1]) continue;
    ++steady;
    ++votes[rank->checksums[0]];
  }
  if (steady == 0) {
    return builder.AddDoubt(
        "no %s repeats its own results, so either all compute wrongly or the step is not "
        "deterministic on them",
        group[0]->kind);
  }
  const auto& [usual, count] =
      *std::ranges::max_element(votes, {}, [](const auto& vote) { return vote.second; });
  for (const RankRecord* rank : group) {
    const std::string& own = rank->checksums[0];
    std::string evidence;
    if (own != rank->checksums[1]) {
      evidence =
          absl::StrFormat("the same steps gave checksum %s and then %s", own, rank->checksums[1]);
    } else if (2 * count <= steady) {
      evidence = absl::StrFormat(
          "a suspect: its checksum is %s, and the %d like devices disagree with no majority", own,
          steady);
    } else if (own != usual) {
      evidence = absl::StrFormat("its checksum is %s, and that of %d like devices is %s", own,
                                 count, usual);
    }
    if (!evidence.empty()) builder.AddFinding(*rank, "corrupt", evidence);
  }
}

// A fast path that fails to qualify on one rank is turned off on all ranks, so no other rule would
// reveal the GPU that it failed on.
void JudgeFastPaths(const PeerGroup& group, VerdictBuilder& builder) {
  std::map<std::string, std::map<const RankRecord*, const Rejection*>> failures;
  for (const Rejection& rejection : builder.trial().rejections) {
    for (const RankRecord* rank : group) {
      if (rejection.ranks.contains(rank->rank)) failures[rejection.path][rank] = &rejection;
    }
  }
  for (const auto& [path, by_rank] : failures) {
    const size_t others = group.size() - by_rank.size();
    const Rejection& first = *by_rank.begin()->second;
    if (others == 0 && path == "references") {
      builder.AddDoubt("qualification failed on every %s (%s): %s", group[0]->kind, first.cause,
                       first.evidence);
    } else if (others == 0) {
      builder.AddNote(absl::StrFormat("the fast path %s qualified on no %s (%s): %s", path,
                                      group[0]->kind, first.cause, first.evidence));
    } else {
      for (const auto& [rank, rejection] : by_rank) {
        // Qualification times only a few short calls. The probe's rounds detect a slow GPU far more
        // reliably, so this is only a note.
        if (rejection->cause == "slower") {
          builder.AddNote(
              absl::StrFormat("the fast path %s is off, since it was slower on rank %d: %s", path,
                              rank->rank, rejection->evidence));
          continue;
        }
        builder.AddFinding(
            *rank, "fast_path",
            absl::StrFormat("%s failed here (%s), and not on %d like %s: %s", path,
                            rejection->cause, others, others == 1 ? "device" : "devices",
                            rejection->evidence));
      }
    }
  }
}

std::string CountChecksums(const PeerGroup& group) {
  std::set<std::string> distinct;
  for (const RankRecord* rank : group)
    distinct.insert(rank->checksums.begin(), rank->checksums.end());
  return absl::StrCat(distinct.size(), " among ", 2 * group.size());
}

void JudgeGroup(const PeerGroup& group, VerdictBuilder& builder) {
  const RankRecord& first = *group[0];
  JudgeRates(group, builder);
  JudgeCards(group, builder);
  JudgeFastPaths(group, builder);
  if (const size_t rejected = builder.trial().rejections.size(); first.is_gpu || rejected > 0)
    builder.EndCriterion("fast paths rejected", absl::StrCat(rejected), "none on only some cards");
  if (!first.checksums.empty()) {
    JudgeChecksums(group, builder);
    builder.EndCriterion("different checksums", CountChecksums(group), "1");
  }
  if (first.alone.empty()) return;
  if (group.size() > 1) {
    JudgeAgainstPeers(group, builder);
  } else if (builder.trial().ranks.size() > 1 && builder.options().baseline.empty()) {
    builder.AddDoubt("rank %d (%s) has no like device to be compared with", first.rank, first.kind);
    builder.EndCriterion("devices like " + first.kind, "1", "at least 2, or a baseline");
  } else {
    builder.AddNote(absl::StrFormat(
        "rank %d has no like device to compare its speed and checksum with", first.rank));
  }
}

// Later rules use the findings of earlier ones, so that one fault is not blamed on its victims.
void JudgeTrial(VerdictBuilder& builder) {
  const Trial& trial = builder.trial();
  if (trial.failure) JudgeFailure(*trial.failure, builder);
  builder.EndCriterion("crashes and hangs", trial.failure ? "1" : "0", "0");
  JudgeContention(builder);
  std::map<std::string, PeerGroup> groups;
  for (const RankRecord& rank : trial.ranks) groups[rank.kind].push_back(&rank);
  for (const auto& [kind, group] : groups) JudgeGroup(group, builder);
  CountGpus(builder);
  JudgeLinks(builder);
  if (trial.MedianStep(&RankRecord::alone) && !builder.options().baseline.empty())
    JudgeAgainstBaseline(builder);
  if (!trial.burn_in) return;
  for (const auto& [kind, group] : groups) JudgeBurnInSpeeds(group, builder);
  JudgeBurnIn(*trial.burn_in, builder);
}

}  // namespace

Verdict Judge(std::span<const Trial> trials, const JudgeOptions& options) {
  Verdict verdict;
  for (const Trial& trial : trials) {
    VerdictBuilder builder(trial, options, verdict);
    JudgeTrial(builder);
  }
  if (options.baseline.empty()) {
    verdict.notes.emplace_back(
        "without --baseline, a network that is slow everywhere is not noticed, nor training that "
        "is slow on all ranks alike");
  }
  return verdict;
}

}  // namespace trainmark::cli::accept
