#include "tools/trainmark/accept/verdict.h"

#include "absl/strings/ascii.h"
#include "absl/strings/str_join.h"

namespace trainmark::cli::accept {

std::string_view Verdict::outcome() const {
  return !findings.empty() ? "fail" : !doubts.empty() ? "inconclusive" : "pass";
}

std::string Verdict::HostsToExclude() const {
  std::set<std::string> nodes;
  for (const Finding& finding : findings) {
    const std::string& host = finding.host;
    if (host.empty()) continue;
    // Slurm's node names have no domain. A host that ends in a digit is kept whole, because it may
    // be an IP address and no domain ends in a digit.
    nodes.insert(absl::ascii_isdigit(host.back()) ? host : host.substr(0, host.find('.')));
  }
  return absl::StrJoin(nodes, ",");
}

void VerdictBuilder::AddFinding(const RankRecord& rank, const std::string& cause,
                                std::string evidence) {
  if (!found_.emplace(rank.rank, cause).second) return;
  verdict_.findings.push_back(
      {rank.rank, rank.host, rank.device, trial_.workload, cause, std::move(evidence)});
}

void VerdictBuilder::AddFindingWithoutRank(const std::string& cause, std::string evidence) {
  verdict_.findings.push_back({{}, "", "", trial_.workload, cause, std::move(evidence)});
}

}  // namespace trainmark::cli::accept
