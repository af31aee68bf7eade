#include "tools/trainmark/accept/links.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <map>
#include <ranges>
#include <set>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"

namespace trainmark::cli::accept {
namespace {

// How much longer than usual a link may take. A GPU's link that has lost half its lanes takes twice
// as long. Links between CPU ranks are noisy, because the same cores also drive them.
constexpr double kMaxGpuLinkLag = 0.5;
constexpr double kMaxCpuLinkLag = 1.5;

using Edge = std::pair<int, int>;

// A way in which a link can be bad.
struct LinkFault {
  const char* cause;
  std::function<bool(const Link&)> applies;
  // Completes "the link ..." for the worst of these links.
  std::function<std::string(const std::vector<Link>&)> describe;
};

// Blames a node whose edges are mostly bad, or which all the bad edges share, and names the
// remaining bad edges one by one.
class LinkBlamer {
 public:
  LinkBlamer(const LinkScope& scope, LinkFault fault, VerdictBuilder& builder)
      : scope_(scope), fault_(std::move(fault)), builder_(builder), ranks_(builder.trial().ranks) {
    for (const auto& [edge, links] : scope.edges) {
      ++tested_[edge.first];
      ++tested_[edge.second];
      for (const Link& link : links | std::views::filter(fault_.applies)) {
        bad_[edge].push_back(link);
        bad_edges_of_[edge.first].insert(edge);
        bad_edges_of_[edge.second].insert(edge);
      }
    }
  }

  void Blame() {
    while (!bad_.empty()) {
      const auto& [node, edges] = *std::ranges::max_element(
          bad_edges_of_, {}, [](const auto& entry) { return entry.second.size(); });
      const int count = edges.size();
      if (count < 2 || (2 * count <= tested_[node] && count < std::ssize(bad_))) break;
      BlameNode(node, std::set(edges));
    }
    for (const auto& [edge, links] : bad_) {
      const Link& worst = *std::ranges::min_element(links, {}, &Link::bytes_per_second);
      builder_.AddLinkFinding(ranks_[worst.first], ranks_[worst.second], fault_.cause,
                              absl::StrFormat("the link between rank %d on %s and rank %d on %s %s",
                                              worst.first, ranks_[worst.first].host, worst.second,
                                              ranks_[worst.second].host, fault_.describe(links)));
    }
  }

 private:
  void BlameNode(int node, const std::set<Edge>& edges) {
    const std::string& host = ranks_[node].host;
    std::vector<Link> links;
    for (const Edge& edge : edges) {
      std::ranges::copy(bad_.extract(edge).mapped(), std::back_inserter(links));
      bad_edges_of_[edge.first].erase(edge);
      bad_edges_of_[edge.second].erase(edge);
    }
    const std::string evidence = absl::StrFormat(
        "its links to %d of the %d %s that it was tested with are bad; the worst %s", edges.size(),
        tested_[node], scope_.between_hosts ? "hosts" : "ranks", fault_.describe(links));
    // If only one rank of a host has bad links, the fault is in that rank's card or adapter.
    std::set<int> ends;
    for (const Link& link : links) {
      ends.insert(!scope_.between_hosts             ? node
                  : ranks_[link.first].host == host ? link.first
                                                    : link.second);
    }
    if (ends.size() == 1) return builder_.AddFinding(ranks_[*ends.begin()], fault_.cause, evidence);
    builder_.AddFindingWithoutRank(fault_.cause, evidence, host);
  }

  const LinkScope& scope_;
  const LinkFault fault_;
  VerdictBuilder& builder_;
  const std::vector<RankRecord>& ranks_;
  std::map<int, int> tested_;
  std::map<Edge, std::vector<Link>> bad_;
  std::map<int, std::set<Edge>> bad_edges_of_;
};

int64_t CountWrong(const std::vector<Link>& links) {
  int64_t wrong = 0;
  for (const Link& link : links) wrong += link.wrong;
  return wrong;
}

// Returns 0 unless the baseline has such links between the same kind of device.
double BaselineRate(const LinkScope& scope, const VerdictBuilder& builder) {
  const Trial* good = builder.baseline();
  if (good == nullptr || good->ranks[0].kind != builder.trial().ranks[0].kind) return 0;
  const LinkScope theirs(*good, scope.between_hosts);
  return theirs.edges.empty() ? 0 : theirs.UsualRate();
}

// Divides the nodes into islands, within which each reaches the others over links of at least
// `floor`. Returns the first node of each node's island. A node without such a link is left out.
std::map<int, int> FindIslands(const LinkScope& scope, double floor) {
  std::map<int, std::vector<int>> neighbours;
  for (const auto& [edge, links] : scope.edges) {
    if (SlowestRate(links) < floor) continue;
    neighbours[edge.first].push_back(edge.second);
    neighbours[edge.second].push_back(edge.first);
  }
  std::map<int, int> island_of;
  for (const int first : neighbours | std::views::keys) {
    for (std::vector<int> unvisited = {first}; !unvisited.empty();) {
      const int node = unvisited.back();
      unvisited.pop_back();
      if (island_of.emplace(node, first).second)
        std::ranges::copy(neighbours[node], std::back_inserter(unvisited));
    }
  }
  return island_of;
}

// Racks with narrow uplinks, or pairs of cards with a bridge, are slow only toward each other. That
// may be by design, so no host or card is blamed for it. Returns `scope` without those edges.
LinkScope WithoutEdgesBetweenIslands(LinkScope scope, double floor, VerdictBuilder& builder) {
  const std::map<int, int> island_of = FindIslands(scope, floor);
  double slowest = INFINITY;
  const size_t count = std::erase_if(scope.edges, [&](const auto& entry) {
    const auto& [a, b] = entry.first;
    if (!island_of.contains(a) || !island_of.contains(b) || island_of.at(a) == island_of.at(b))
      return false;
    slowest = std::min(slowest, SlowestRate(entry.second));
    return true;
  });
  if (count == 0) return scope;
  const std::string text = absl::StrFormat(
      "the %s form groups with fast links inside, and %d slow pairs between them, down to %s",
      scope.between_hosts ? "hosts" : "ranks of a host", count, FormatBandwidth(slowest));
  const Trial* good = builder.baseline();
  const bool is_as_in_baseline =
      good != nullptr &&
      slowest >= LinkScope(*good, scope.between_hosts).SlowestRate() / (1 + kMaxGpuLinkLag);
  if (builder.options().is_baseline || is_as_in_baseline) {
    builder.AddNote(text);
  } else {
    builder.AddDoubt("%s; if that is by design, make this run the baseline", text);
  }
  return scope;
}

void JudgeLinkSpeeds(const LinkScope& scope, VerdictBuilder& builder) {
  const char* where = scope.between_hosts ? "between hosts" : "within a host";
  const double own = scope.UsualRate();
  const double baseline = BaselineRate(scope, builder);
  const bool is_one_link = scope.edges.size() == 1 && scope.edges.begin()->second.size() == 1;
  if (is_one_link && baseline == 0) {
    return builder.AddNote(absl::StrFormat("the only link %s moves %s, with no other to compare",
                                           where, FormatBandwidth(own)));
  }
  const double share =
      1 / (1 + builder.AtLeast(builder.trial().ranks[0].is_gpu ? kMaxGpuLinkLag : kMaxCpuLinkLag));
  double usual = std::max(own, baseline);
  const double floor = share * usual;
  if (own < floor && !is_one_link) {
    builder.AddFindingWithoutRank(
        "slow_network", absl::StrFormat("most links %s move %s, and the baseline's %s", where,
                                        FormatBandwidth(own), FormatBandwidth(baseline)));
    usual = own;
  }
  const auto is_slow = [&](const Link& link) {
    return link.bytes_per_second < share * usual && !builder.Excuses(link.first) &&
           !builder.Excuses(link.second);
  };
  const auto describe = [&](const std::vector<Link>& links) {
    return absl::StrFormat("moves %s, where %s is usual", FormatBandwidth(SlowestRate(links)),
                           FormatBandwidth(usual));
  };
  const LinkScope judged = WithoutEdgesBetweenIslands(scope, share * usual, builder);
  LinkBlamer(judged, {"slow_link", is_slow, describe}, builder).Blame();
  builder.EndCriterion(
      absl::StrCat("slowest link ", where), FormatBandwidth(judged.SlowestRate()),
      absl::StrFormat("at least %s, %.0f%% of the usual", FormatBandwidth(floor), 100 * share));
}

void JudgeReceivedData(const std::vector<LinkScope>& scopes, VerdictBuilder& builder) {
  const LinkFault corruption = {"corrupt_link", [](const Link& link) { return link.wrong > 0; },
                                [](const std::vector<Link>& links) {
                                  return absl::StrCat("delivered wrong values, ", CountWrong(links),
                                                      " in all");
                                }};
  for (const LinkScope& scope : scopes) LinkBlamer(scope, corruption, builder).Blame();
  const int64_t wrong_in_pairs = CountWrong(builder.trial().links);
  int64_t wrong = wrong_in_pairs;
  for (const auto& [collective, points] : builder.trial().sweep) {
    const auto bad = std::ranges::find_if(points, &SweepPoint::wrong);
    for (const SweepPoint& point : points) wrong += point.wrong;
    if (bad == points.end() || wrong_in_pairs > 0) continue;
    builder.AddFindingWithoutRank(
        "corrupt_link",
        absl::StrFormat("%s of %d bytes delivered wrong values, though no pair of ranks did",
                        collective, bad->bytes));
  }
  builder.EndCriterion("values that arrived wrong", absl::StrCat(wrong), "0");
}

void NoteUntestedPairs(const LinkScope& scope, VerdictBuilder& builder) {
  std::set<std::string> hosts;
  for (const RankRecord& rank : builder.trial().ranks) hosts.insert(rank.host);
  const size_t pairs = hosts.size() * (hosts.size() - 1) / 2;
  if (scope.edges.size() >= pairs) return;
  builder.AddNote(absl::StrFormat(
      "%d of the %d pairs of hosts were tested; for all of them: -- probe.link_rounds=%d",
      scope.edges.size(), pairs, hosts.size()));
}

}  // namespace

LinkScope::LinkScope(const Trial& trial, bool is_between_hosts) : between_hosts(is_between_hosts) {
  std::map<std::string, int> first_rank;
  for (const RankRecord& rank : trial.ranks) first_rank.emplace(rank.host, rank.rank);
  for (const Link& link : trial.links) {
    const int first_host = first_rank[trial.ranks[link.first].host];
    const int second_host = first_rank[trial.ranks[link.second].host];
    if (between_hosts != (first_host != second_host)) continue;
    edges[between_hosts ? Edge(std::minmax(first_host, second_host))
                        : Edge(link.first, link.second)]
        .push_back(link);
  }
}

double LinkScope::UsualRate() const {
  std::vector<double> rates;
  for (const auto& [edge, links] : edges)
    std::ranges::transform(links, std::back_inserter(rates), &Link::bytes_per_second);
  std::ranges::sort(rates);
  // One bad host has half of the links among four hosts, and two thirds of them among three.
  return rates[between_hosts && edges.size() == 3 ? 5 * rates.size() / 6 : rates.size() / 2];
}

double LinkScope::SlowestRate() const {
  double slowest = INFINITY;
  for (const auto& [edge, links] : edges) slowest = std::min(slowest, accept::SlowestRate(links));
  return slowest;
}

double SlowestRate(const std::vector<Link>& links) {
  return std::ranges::min(links, {}, &Link::bytes_per_second).bytes_per_second;
}

void JudgeLinks(VerdictBuilder& builder) {
  if (builder.trial().links.empty()) return;
  const std::vector scopes = {LinkScope(builder.trial(), false), LinkScope(builder.trial(), true)};
  for (const LinkScope& scope : scopes) {
    if (!scope.edges.empty()) JudgeLinkSpeeds(scope, builder);
  }
  JudgeReceivedData(scopes, builder);
  NoteUntestedPairs(scopes.back(), builder);
}

}  // namespace trainmark::cli::accept
