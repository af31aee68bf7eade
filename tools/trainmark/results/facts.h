// Describes the hardware and software that a run used.

#ifndef TRAINMARK_TOOLS_TRAINMARK_RESULTS_FACTS_H_
#define TRAINMARK_TOOLS_TRAINMARK_RESULTS_FACTS_H_

#include "common/formats/json.h"
#include "tools/trainmark/results/run.h"

namespace trainmark::cli {

// Returns a flat object of strings with the facts that affect speed. Where the ranks differ, the
// string lists each distinct value.
Json SystemFacts(const Run& run);

// Returns the distinct values of `field` among the run's ranks, in rank order.
std::vector<std::string> DistinctRankValues(const Run& run, const std::string& field);

// Returns a string without its quotes, and any other value as JSON.
std::string ToPlainText(const Json& value);

}  // namespace trainmark::cli

#endif  // TRAINMARK_TOOLS_TRAINMARK_RESULTS_FACTS_H_
