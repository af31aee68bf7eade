// The system that a run had.

#ifndef TRAINMARK_TOOLS_TRAINMARK_RESULTS_FACTS_H_
#define TRAINMARK_TOOLS_TRAINMARK_RESULTS_FACTS_H_

#include "common/formats/json.h"
#include "tools/trainmark/results/run.h"

namespace trainmark::cli {

// Texts by name, of what bears on speed. Where the ranks differ, a text lists each kind.
Json SystemFacts(const Run& run);

// The different values that the run's ranks have for a field, in their order.
std::vector<std::string> KindsOf(const Run& run, const std::string& field);

// Text as it is, and anything else as JSON.
std::string Plain(const Json& value);

}  // namespace trainmark::cli

#endif  // TRAINMARK_TOOLS_TRAINMARK_RESULTS_FACTS_H_
