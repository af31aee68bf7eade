#include "tools/trainmark/accept/verdict.h"

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "common/health/card_health.h"

namespace trainmark::cli::accept {

namespace {

std::string_view OutcomeOf(bool has_finding, bool has_doubt) {
  return has_finding ? "fail" : has_doubt ? "inconclusive" : "pass";
}

// Appends what the rank's card reported, unless `evidence` says it already.
void AppendCardReport(const RankRecord& rank, std::string_view subject, std::string& evidence) {
  if (!rank.card) return;
  const CardHealth& health = rank.card->health;
  std::vector<std::string> news;
  for (const auto& phrases : {Throttling(health, 0.005), Faults(health), Remarks(health)}) {
    for (const std::string& phrase : phrases) {
      if (!absl::StrContains(evidence, phrase)) news.push_back(phrase);
    }
  }
  if (!news.empty()) absl::StrAppend(&evidence, "; ", subject, " ", absl::StrJoin(news, ", and "));
}

}  // namespace

// A name that ends in a digit may be an IP address, and no domain ends in one.
std::string ShortHostName(const std::string& host) {
  return host.empty() || absl::ascii_isdigit(host.back()) ? host : host.substr(0, host.find('.'));
}

std::string_view Verdict::outcome() const { return OutcomeOf(!findings.empty(), !doubts.empty()); }

std::string Verdict::HostsToExclude() const {
  std::set<std::string> nodes;
  for (const Finding& finding : findings) {
    for (const std::string& host : {finding.host, finding.peer_host}) {
      if (!host.empty()) nodes.insert(ShortHostName(host));
    }
  }
  return absl::StrJoin(nodes, ",");
}

const Trial* VerdictBuilder::baseline() const {
  const auto good = std::ranges::find(options_.baseline, trial_.workload, &Trial::workload);
  return good == options_.baseline.end() || good->failure ? nullptr : &*good;
}

void VerdictBuilder::AddFinding(const RankRecord& rank, const std::string& cause,
                                std::string evidence) {
  has_new_finding_ = true;
  if (!found_.emplace(rank.rank, cause).second) return;
  AppendCardReport(rank, "its card", evidence);
  verdict_.findings.push_back(
      {rank.rank, rank.host, rank.device, trial_.workload, cause, std::move(evidence)});
}

void VerdictBuilder::AddFindingWithoutRank(const std::string& cause, std::string evidence,
                                           const std::string& host) {
  has_new_finding_ = true;
  verdict_.findings.push_back({{}, host, "", trial_.workload, cause, std::move(evidence)});
}

void VerdictBuilder::AddLinkFinding(const RankRecord& rank, const RankRecord& peer,
                                    const std::string& cause, std::string evidence) {
  has_new_finding_ = true;
  for (const RankRecord* end : {&rank, &peer})
    AppendCardReport(*end, absl::StrCat("the card of rank ", end->rank), evidence);
  verdict_.findings.push_back({rank.rank, rank.host, rank.device, trial_.workload, cause,
                               std::move(evidence), peer.rank, peer.host});
}

void VerdictBuilder::EndCriterion(std::string name, std::string figure, std::string limit) {
  verdict_.criteria.push_back(
      {trial_.workload, std::move(name), std::move(figure), std::move(limit),
       OutcomeOf(std::exchange(has_new_finding_, false), std::exchange(has_new_doubt_, false))});
}

}  // namespace trainmark::cli::accept
