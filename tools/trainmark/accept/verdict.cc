#include "tools/trainmark/accept/verdict.h"

#include "absl/strings/ascii.h"
#include "absl/strings/str_join.h"

namespace trainmark::cli::accept {

std::string_view Verdict::word() const {
  return !findings.empty() ? "fail" : !doubts.empty() ? "inconclusive" : "pass";
}

std::string Verdict::HostsToExclude() const {
  std::set<std::string> nodes;
  for (const Finding& finding : findings) {
    const std::string& host = finding.host;
    if (host.empty()) continue;
    // Slurm knows a node without its domain. No domain ends in a digit, as an address does.
    nodes.insert(absl::ascii_isdigit(host.back()) ? host : host.substr(0, host.find('.')));
  }
  return absl::StrJoin(nodes, ",");
}

void Examination::Find(const RankRecord& rank, const std::string& cause, std::string evidence) {
  if (!found_.emplace(rank.rank, cause).second) return;
  verdict_.findings.push_back(
      {rank.rank, rank.host, rank.device, trial_.workload, cause, std::move(evidence)});
}

void Examination::FindOfNoRank(const std::string& cause, std::string evidence) {
  verdict_.findings.push_back({{}, "", "", trial_.workload, cause, std::move(evidence)});
}

}  // namespace trainmark::cli::accept
