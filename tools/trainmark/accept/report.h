// A verdict and its measurements, for a terminal, a program and a browser.

#ifndef TRAINMARK_TOOLS_TRAINMARK_ACCEPT_REPORT_H_
#define TRAINMARK_TOOLS_TRAINMARK_ACCEPT_REPORT_H_

#include <span>
#include <string>

#include "common/formats/json.h"
#include "tools/trainmark/accept/measurements.h"
#include "tools/trainmark/accept/verdict.h"

namespace trainmark::cli::accept {

// Of many ranks, these two list those with a finding and the slowest.
std::string Describe(const Verdict& verdict, std::span<const Trial> trials);
std::string ToPage(const Verdict& verdict, std::span<const Trial> trials);

Json ToJson(const Verdict& verdict, std::span<const Trial> trials);

}  // namespace trainmark::cli::accept

#endif  // TRAINMARK_TOOLS_TRAINMARK_ACCEPT_REPORT_H_
