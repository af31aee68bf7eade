#include "common/health/link_schedule.h"

#include <algorithm>
#include <cstdint>
#include <map>
#include <set>

namespace trainmark {
namespace {

int RoundsOfTournament(int players) { return players < 2 ? 0 : (players + 1) / 2 * 2 - 1; }

// One round of a round-robin tournament, by the circle method. Players whose numbers add up to
// `round` meet. The one who would meet itself meets the extra player, if there is one.
std::vector<std::pair<int, int>> TournamentRound(int players, int round) {
  const int circle = RoundsOfTournament(players);
  std::vector<std::pair<int, int>> matches;
  for (int first = 0; first < circle && round < circle; ++first) {
    int second = (round + circle - first) % circle;
    if (second == first) second = circle;
    if (first < second && second < players) matches.emplace_back(first, second);
  }
  return matches;
}

// Returns the ranks of each host, with the hosts in the order of their first ranks.
std::vector<std::vector<int>> GroupByHost(std::span<const std::string> hosts) {
  std::map<std::string, size_t> indices;
  std::vector<std::vector<int>> groups;
  for (int rank = 0; rank < std::ssize(hosts); ++rank) {
    const auto [place, is_new] = indices.emplace(hosts[rank], groups.size());
    if (is_new) groups.emplace_back();
    groups[place->second].push_back(rank);
  }
  return groups;
}

}  // namespace

std::vector<LinkRound> ScheduleLinks(std::span<const std::string> hosts, int max_host_rounds) {
  const std::vector<std::vector<int>> groups = GroupByHost(hosts);
  std::vector<LinkRound> rounds;
  for (const std::vector<int>& ranks : groups) {
    for (int round = 0; round < RoundsOfTournament(ranks.size()); ++round) {
      if (round == std::ssize(rounds)) rounds.emplace_back();
      for (const auto& [a, b] : TournamentRound(ranks.size(), round))
        rounds[round].emplace_back(ranks[a], ranks[b]);
    }
  }
  const int possible = RoundsOfTournament(groups.size());
  const int taken = std::min(possible, max_host_rounds);
  for (int64_t i = 0; i < taken; ++i) {
    LinkRound& round = rounds.emplace_back();
    for (const auto& [a, b] : TournamentRound(groups.size(), i * possible / taken)) {
      for (size_t n = 0; n < std::min(groups[a].size(), groups[b].size()); ++n)
        round.emplace_back(std::minmax(groups[a][n], groups[b][n]));
    }
  }
  return rounds;
}

std::vector<LinkRound> PackIntoRounds(std::span<const RankPair> pairs, int max_rounds) {
  std::vector<LinkRound> rounds(max_rounds);
  std::vector<std::set<int>> busy(max_rounds);
  for (const RankPair& pair : pairs) {
    const auto free = std::ranges::find_if(busy, [&](const std::set<int>& ranks) {
      return !ranks.contains(pair.first) && !ranks.contains(pair.second);
    });
    if (free == busy.end()) continue;
    free->insert({pair.first, pair.second});
    rounds[free - busy.begin()].push_back(pair);
  }
  std::erase(rounds, LinkRound());
  return rounds;
}

}  // namespace trainmark
