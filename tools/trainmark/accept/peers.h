// The rules of `trainmark accept` that compare each rank with its peers: the other ranks that have
// the same kind of device.

#ifndef TRAINMARK_TOOLS_TRAINMARK_ACCEPT_PEERS_H_
#define TRAINMARK_TOOLS_TRAINMARK_ACCEPT_PEERS_H_

#include "tools/trainmark/accept/verdict.h"

namespace trainmark::cli::accept {

// Compares the ranks' speeds with each other. `group` must have at least two ranks, with `alone`
// rounds.
void JudgeAgainstPeers(const PeerGroup& group, VerdictBuilder& builder);

}  // namespace trainmark::cli::accept

#endif  // TRAINMARK_TOOLS_TRAINMARK_ACCEPT_PEERS_H_
