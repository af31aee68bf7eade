// The charts and maps of the report of `trainmark accept`. The charts show the most notable ranks.

#ifndef TRAINMARK_TOOLS_TRAINMARK_ACCEPT_CHARTS_H_
#define TRAINMARK_TOOLS_TRAINMARK_ACCEPT_CHARTS_H_

#include "tools/trainmark/accept/measurements.h"
#include "tools/trainmark/accept/verdict.h"
#include "tools/trainmark/page/html.h"

namespace trainmark::cli::accept {

// Draws each rank's input and compute in the rounds alone and together.
Html DrawRounds(const Trial& trial, const Verdict& verdict);

// Returns cards with the step times and the cards' gauges over the trial's burn-in.
Html DrawBurnIn(const Trial& trial, const Verdict& verdict);

// Returns cards with a map of the links between hosts, and one of the links within the host that
// has the slowest such link.
Html DrawLinkMaps(const Trial& trial);

}  // namespace trainmark::cli::accept

#endif  // TRAINMARK_TOOLS_TRAINMARK_ACCEPT_CHARTS_H_
