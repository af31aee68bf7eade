// Formats a verdict and its measurements as text and as JSON.

#ifndef TRAINMARK_TOOLS_TRAINMARK_ACCEPT_REPORT_H_
#define TRAINMARK_TOOLS_TRAINMARK_ACCEPT_REPORT_H_

#include <span>
#include <string>

#include "common/formats/json.h"
#include "tools/trainmark/accept/measurements.h"
#include "tools/trainmark/accept/verdict.h"

namespace trainmark::cli::accept {

// If there are many ranks, it lists only the ranks with a finding and the slowest.
std::string Describe(const Verdict& verdict, std::span<const Trial> trials);

Json ToJson(const Verdict& verdict, std::span<const Trial> trials);

}  // namespace trainmark::cli::accept

#endif  // TRAINMARK_TOOLS_TRAINMARK_ACCEPT_REPORT_H_
