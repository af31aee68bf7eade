#ifndef TRAINMARK_TOOLS_TRAINMARK_ACCEPT_PEERS_H_
#define TRAINMARK_TOOLS_TRAINMARK_ACCEPT_PEERS_H_

#include <optional>

#include "tools/trainmark/accept/verdict.h"

namespace trainmark::cli::accept {

// Compares the speed of two ranks or more, which have been timed, with each other's.
void JudgeAgainstPeers(const Group& group, std::optional<double> tolerance,
                       Examination& examination);

}  // namespace trainmark::cli::accept

#endif  // TRAINMARK_TOOLS_TRAINMARK_ACCEPT_PEERS_H_
