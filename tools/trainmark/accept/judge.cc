#include "tools/trainmark/accept/judge.h"

#include <algorithm>
#include <map>
#include <string>

#include "absl/strings/match.h"
#include "absl/strings/str_format.h"
#include "tools/trainmark/accept/baseline.h"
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

void JudgeTrial(const Criteria& criteria, VerdictBuilder& builder) {
  const Trial& trial = builder.trial();
  if (trial.failure) JudgeFailure(*trial.failure, builder);
  std::map<std::string, PeerGroup> groups;
  for (const RankRecord& rank : trial.ranks) groups[rank.kind].push_back(&rank);
  for (const auto& [kind, group] : groups) {
    JudgeFastPaths(group, builder);
    if (!group[0]->checksums.empty()) JudgeChecksums(group, builder);
    if (group[0]->alone.empty()) continue;
    if (group.size() > 1) {
      JudgeAgainstPeers(group, criteria.tolerance, builder);
    } else if (trial.ranks.size() > 1 && criteria.baseline.empty()) {
      builder.AddDoubt("rank %d (%s) has no like device to be compared with", group[0]->rank, kind);
    } else {
      builder.AddNote(absl::StrFormat(
          "rank %d has no like device to compare its speed and checksum with", group[0]->rank));
    }
  }
  if (!trial.MedianStep(&RankRecord::alone)) return;
  if (criteria.baseline.empty()) {
    builder.AddNote("without --baseline, the network and whatever slows all ranks are not judged");
  } else {
    JudgeAgainstBaseline(criteria.baseline, criteria.tolerance, builder);
  }
}

}  // namespace

Verdict Judge(std::span<const Trial> trials, const Criteria& criteria) {
  Verdict verdict;
  for (const Trial& trial : trials) {
    VerdictBuilder builder(trial, verdict);
    JudgeTrial(criteria, builder);
  }
  return verdict;
}

}  // namespace trainmark::cli::accept
