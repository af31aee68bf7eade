// Turns measurements into a verdict. docs/accept.md states the rules.

#ifndef TRAINMARK_TOOLS_TRAINMARK_ACCEPT_JUDGE_H_
#define TRAINMARK_TOOLS_TRAINMARK_ACCEPT_JUDGE_H_

#include <optional>
#include <span>

#include "tools/trainmark/accept/measurements.h"
#include "tools/trainmark/accept/verdict.h"

namespace trainmark::cli::accept {

struct Criteria {
  std::span<const Trial> baseline;  // Empty if there is no baseline.
  // The fraction by which a rank may be slower than its peers or the baseline. If unset, the
  // tolerance among peers is derived from the number of ranks and their spread.
  std::optional<double> tolerance = {};
};

// The verdict depends only on the arguments, so stored measurements can be judged again.
Verdict Judge(std::span<const Trial> trials, const Criteria& criteria);

}  // namespace trainmark::cli::accept

#endif  // TRAINMARK_TOOLS_TRAINMARK_ACCEPT_JUDGE_H_
