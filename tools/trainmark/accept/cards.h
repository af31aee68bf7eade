// The rules of `trainmark accept` about what NVML reported.

#ifndef TRAINMARK_TOOLS_TRAINMARK_ACCEPT_CARDS_H_
#define TRAINMARK_TOOLS_TRAINMARK_ACCEPT_CARDS_H_

#include "tools/trainmark/accept/verdict.h"

namespace trainmark::cli::accept {

// A card that NVML could not read gets a note, and never a finding.
void JudgeCards(const PeerGroup& group, VerdictBuilder& builder);

}  // namespace trainmark::cli::accept

#endif  // TRAINMARK_TOOLS_TRAINMARK_ACCEPT_CARDS_H_
