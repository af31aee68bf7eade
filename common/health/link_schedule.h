// Decides which pairs of ranks test their link at the same time.

#ifndef TRAINMARK_COMMON_HEALTH_LINK_SCHEDULE_H_
#define TRAINMARK_COMMON_HEALTH_LINK_SCHEDULE_H_

#include <span>
#include <string>
#include <utility>
#include <vector>

namespace trainmark {

// The lower rank comes first.
using RankPair = std::pair<int, int>;
// Pairs with no rank in common.
using LinkRound = std::vector<RankPair>;

// `hosts` is indexed by rank. The first rounds pair each rank with every other rank of its host.
// In each later round the hosts are paired, and the n-th rank of a host is paired with the n-th
// rank of its partner. Every host meets every other if that takes at most `max_host_rounds` rounds.
// If not, that many rounds are taken, in which a host's partners are spread over the cluster.
std::vector<LinkRound> ScheduleLinks(std::span<const std::string> hosts, int max_host_rounds);

// Arranges as many of `pairs` as fit into `max_rounds` rounds, preferring earlier pairs.
std::vector<LinkRound> PackIntoRounds(std::span<const RankPair> pairs, int max_rounds);

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_HEALTH_LINK_SCHEDULE_H_
