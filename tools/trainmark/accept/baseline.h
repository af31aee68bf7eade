// The rules of `trainmark accept` that compare a system with a baseline: the measurements of a
// system that is known to be good.

#ifndef TRAINMARK_TOOLS_TRAINMARK_ACCEPT_BASELINE_H_
#define TRAINMARK_TOOLS_TRAINMARK_ACCEPT_BASELINE_H_

#include "tools/trainmark/accept/verdict.h"

namespace trainmark::cli::accept {

// Compares the builder's trial, which must have `alone` rounds, with the baseline's trial of the
// same workload. Call it after the other rules, because a rank that is already known to be slow
// explains why the others wait in collectives.
void JudgeAgainstBaseline(VerdictBuilder& builder);

}  // namespace trainmark::cli::accept

#endif  // TRAINMARK_TOOLS_TRAINMARK_ACCEPT_BASELINE_H_
