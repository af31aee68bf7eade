// The rules of `trainmark accept` about a burn-in. They look for what appears late, or only now and
// then.

#ifndef TRAINMARK_TOOLS_TRAINMARK_ACCEPT_BURN_IN_H_
#define TRAINMARK_TOOLS_TRAINMARK_ACCEPT_BURN_IN_H_

#include "tools/trainmark/accept/measurements.h"
#include "tools/trainmark/accept/verdict.h"

namespace trainmark::cli::accept {

// Compares the ranks of a group with each other, in each stretch of the trial's burn-in.
void JudgeBurnInSpeeds(const PeerGroup& group, VerdictBuilder& builder);

// Applies the rules about the whole job. Call it last, since a slow rank explains a slow job.
void JudgeBurnIn(const BurnIn& burn_in, VerdictBuilder& builder);

}  // namespace trainmark::cli::accept

#endif  // TRAINMARK_TOOLS_TRAINMARK_ACCEPT_BURN_IN_H_
