// From measurements to a verdict. docs/accept.md states the rules.

#ifndef TRAINMARK_TOOLS_TRAINMARK_ACCEPT_JUDGE_H_
#define TRAINMARK_TOOLS_TRAINMARK_ACCEPT_JUDGE_H_

#include <optional>
#include <span>

#include "tools/trainmark/accept/measurements.h"
#include "tools/trainmark/accept/verdict.h"

namespace trainmark::cli::accept {

struct Criteria {
  std::span<const Trial> baseline;  // It may be empty.
  // The share by which a rank may be slower. Without it, the ranks' number and spread decide.
  std::optional<double> tolerance = {};
};

// A pure function.
Verdict Judge(std::span<const Trial> trials, const Criteria& criteria);

}  // namespace trainmark::cli::accept

#endif  // TRAINMARK_TOOLS_TRAINMARK_ACCEPT_JUDGE_H_
