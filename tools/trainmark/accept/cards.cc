#include "tools/trainmark/accept/cards.h"

#include <algorithm>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "common/distributed/watchdog/roll_call.h"
#include "common/health/card_health.h"

namespace trainmark::cli::accept {
namespace {

// Servers wire their cards in different ways, so only like cards show what is right for these.
constexpr std::pair<Gauge, const char*> kWiring[] = {
    {Gauge::kNvLinksUp, "NVLinks up"},
    {Gauge::kPcieWidth, "PCIe lanes"},
    {Gauge::kPcieGeneration, "as its PCIe generation"}};

void JudgeFaults(const PeerGroup& cards, VerdictBuilder& builder) {
  const std::string& kind = cards[0]->kind;
  std::map<Gauge, double> best;
  for (const auto& [gauge, words] : kWiring) {
    best[gauge] = HighestReading(builder.trial().ranks, kind, gauge);
    if (const Trial* good = builder.baseline())
      best[gauge] = std::max(best[gauge], HighestReading(good->ranks, kind, gauge));
  }
  int faulty = 0;
  for (const RankRecord* rank : cards) {
    std::vector<std::string> faults = Faults(rank->card->health);
    for (const auto& [gauge, words] : kWiring) {
      if (const double own = rank->card->health[gauge].value_or(best[gauge]); own < best[gauge])
        faults.push_back(
            absl::StrFormat("has %.0f %s, and like cards %.0f", own, words, best[gauge]));
    }
    if (faults.empty()) continue;
    ++faulty;
    builder.AddFinding(*rank, "card_fault", "its card " + absl::StrJoin(faults, ", and "));
  }
  builder.EndCriterion("cards with an Xid, or an ECC, PCIe or NVLink fault", absl::StrCat(faulty),
                       "0");
}

void JudgeThrottling(const PeerGroup& cards, VerdictBuilder& builder) {
  std::optional<double> worst;
  for (const RankRecord* rank : cards) {
    const CardHealth& health = rank->card->health;
    worst = std::max({worst, health[Gauge::kThermallyThrottled], health[Gauge::kHardwareSlowdown]});
    if (const std::vector<std::string> causes = Throttling(health); !causes.empty())
      builder.AddFinding(*rank, "throttled", "its card " + absl::StrJoin(causes, ", and "));
  }
  if (!worst) return;
  builder.EndCriterion("time that a card was throttled", Percent(*worst),
                       Percent(kMaxThrottledShare));
}

}  // namespace

double HighestReading(std::span<const RankRecord> ranks, const std::string& kind, Gauge gauge) {
  double most = 0;
  for (const RankRecord& rank : ranks) {
    if (rank.card && rank.kind == kind) most = std::max(most, rank.card->health[gauge].value_or(0));
  }
  return most;
}

void JudgeCards(const PeerGroup& group, VerdictBuilder& builder) {
  PeerGroup cards;
  std::vector<int> unread;
  std::map<std::string, std::vector<int>> remarks;
  for (const RankRecord* rank : group) {
    if (rank->card && !rank->card->health.ToJson().empty()) {
      cards.push_back(rank);
      for (const std::string& remark : Remarks(rank->card->health))
        remarks[remark].push_back(rank->rank);
    } else if (rank->is_gpu || rank->card) {
      unread.push_back(rank->rank);
    }
  }
  if (!unread.empty())
    builder.AddNote("NVML told nothing of the health of the card of " + ListRanks(unread));
  for (const auto& [remark, ranks] : remarks)
    builder.AddNote(absl::StrCat("the card of ", ListRanks(ranks), " ", remark));
  if (cards.empty()) return;
  JudgeFaults(cards, builder);
  JudgeThrottling(cards, builder);
}

}  // namespace trainmark::cli::accept
