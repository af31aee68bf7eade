#ifndef TRAINMARK_TOOLS_TRAINMARK_ACCEPT_BASELINE_H_
#define TRAINMARK_TOOLS_TRAINMARK_ACCEPT_BASELINE_H_

#include <optional>
#include <span>

#include "tools/trainmark/accept/measurements.h"
#include "tools/trainmark/accept/verdict.h"

namespace trainmark::cli::accept {

// Compares a trial whose ranks have been timed alone with that of the same work on a good system.
// Call it last, since a slow rank explains the others' wait in collectives.
void JudgeAgainstBaseline(std::span<const Trial> baseline, std::optional<double> tolerance,
                          Examination& examination);

}  // namespace trainmark::cli::accept

#endif  // TRAINMARK_TOOLS_TRAINMARK_ACCEPT_BASELINE_H_
