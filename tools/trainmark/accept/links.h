// The rules of `trainmark accept` about the links between pairs of ranks.

#ifndef TRAINMARK_TOOLS_TRAINMARK_ACCEPT_LINKS_H_
#define TRAINMARK_TOOLS_TRAINMARK_ACCEPT_LINKS_H_

#include <map>
#include <string>
#include <utility>
#include <vector>

#include "tools/trainmark/accept/measurements.h"
#include "tools/trainmark/accept/verdict.h"

namespace trainmark::cli::accept {

// The links within hosts, or the links between hosts. Only links of one scope are compared.
struct LinkScope {
  LinkScope(const Trial& trial, bool is_between_hosts);

  // The rate that a healthy link has here. There must be a link.
  double UsualRate() const;
  // Infinite if there are no links.
  double SlowestRate() const;

  bool between_hosts;
  // The links, grouped by the two nodes that they join. A node is a rank, or else a host, which is
  // identified by its lowest rank. Hosts with several ranks are joined by a link for each rank.
  std::map<std::pair<int, int>, std::vector<Link>> edges;
};

// The rate of the slowest of `links`, which is what a collective over them would get.
double SlowestRate(const std::vector<Link>& links);

// Call it after JudgeContention, since a contended rank is slow on all its links.
void JudgeLinks(VerdictBuilder& builder);

}  // namespace trainmark::cli::accept

#endif  // TRAINMARK_TOOLS_TRAINMARK_ACCEPT_LINKS_H_
