// What differs between runs, and whether their times can be compared.

#ifndef TRAINMARK_TOOLS_TRAINMARK_RESULTS_LIKENESS_H_
#define TRAINMARK_TOOLS_TRAINMARK_RESULTS_LIKENESS_H_

#include <string>
#include <vector>

#include "absl/status/status.h"
#include "common/formats/json.h"
#include "tools/trainmark/results/series.h"

namespace trainmark::cli {

struct Difference {
  std::string name;
  std::string a;
  std::string b;
};

// Between two objects of texts.
std::vector<Difference> Differences(const Json& a, const Json& b);

// The run that stands for a series: the first of those that have told the most.
const Run& Typical(const Series& series);

// A run's settings without its seed.
Json ChosenSettings(const Run& run);

// Bad input if the runs that have folders are not all of one recipe and one data set.
absl::Status CheckAlike(const Series& series);

// Bad input unless all runs have folders and, if that is not `allowed` to be otherwise, are alike.
absl::Status CheckComparable(const Series& a, const Series& b, bool unlike_allowed);

}  // namespace trainmark::cli

#endif  // TRAINMARK_TOOLS_TRAINMARK_RESULTS_LIKENESS_H_
