// Turns measurements into a verdict. docs/accept-rules.md states the rules.

#ifndef TRAINMARK_TOOLS_TRAINMARK_ACCEPT_JUDGE_H_
#define TRAINMARK_TOOLS_TRAINMARK_ACCEPT_JUDGE_H_

#include <span>

#include "tools/trainmark/accept/measurements.h"
#include "tools/trainmark/accept/verdict.h"

namespace trainmark::cli::accept {

// The verdict depends only on the arguments, so stored measurements can be judged again.
Verdict Judge(std::span<const Trial> trials, const JudgeOptions& options);

}  // namespace trainmark::cli::accept

#endif  // TRAINMARK_TOOLS_TRAINMARK_ACCEPT_JUDGE_H_
