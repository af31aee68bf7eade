// The report that `trainmark accept` writes for a buyer and a supplier to sign.

#ifndef TRAINMARK_TOOLS_TRAINMARK_ACCEPT_PAGE_H_
#define TRAINMARK_TOOLS_TRAINMARK_ACCEPT_PAGE_H_

#include <span>
#include <string>

#include "tools/trainmark/accept/measurements.h"
#include "tools/trainmark/accept/verdict.h"

namespace trainmark::cli::accept {

// Returns the whole HTML file. Its size grows with the number of ranks, but not with the duration
// of a burn-in.
std::string ToPage(const Verdict& verdict, std::span<const Trial> trials);

}  // namespace trainmark::cli::accept

#endif  // TRAINMARK_TOOLS_TRAINMARK_ACCEPT_PAGE_H_
