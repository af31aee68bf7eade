// The rules of `trainmark accept` about what NVML reported.

#ifndef TRAINMARK_TOOLS_TRAINMARK_ACCEPT_CARDS_H_
#define TRAINMARK_TOOLS_TRAINMARK_ACCEPT_CARDS_H_

#include <span>
#include <string>

#include "common/health/card_health.h"
#include "tools/trainmark/accept/verdict.h"

namespace trainmark::cli::accept {

// A card that NVML could not read gets a note, and never a finding.
void JudgeCards(const PeerGroup& group, VerdictBuilder& builder);

// Returns the highest value of `gauge` among the ranks with this kind of device, or 0 if no card
// reports it.
double HighestReading(std::span<const RankRecord> ranks, const std::string& kind, Gauge gauge);

}  // namespace trainmark::cli::accept

#endif  // TRAINMARK_TOOLS_TRAINMARK_ACCEPT_CARDS_H_
