// What differs between runs, and whether their times can be compared.

#ifndef TRAINMARK_TOOLS_TRAINMARK_RESULTS_COMPARABILITY_H_
#define TRAINMARK_TOOLS_TRAINMARK_RESULTS_COMPARABILITY_H_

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

// Returns the keys whose values differ between two flat JSON objects. A missing value is shown as
// "not set".
std::vector<Difference> Differences(const Json& a, const Json& b);

// Returns the run that represents a series: the first one, preferring runs that have a summary and
// then runs that did not fail.
const Run& RepresentativeRun(const Series& series);

Json SettingsWithoutSeed(const Run& run);
// Returns the hyperparameters and other settings in the run's log.
Json LoggedSettings(const Run& run);

// Returns bad input if the runs differ in recipe or data. Runs without a run folder are ignored.
absl::Status CheckSameRecipeAndData(const Series& series);

// Returns bad input if any two runs differ in recipe or data, unless `unlike_allowed`. Of a log
// alone, only the benchmark and the sizes of the data are known.
absl::Status CheckComparable(const Series& a, const Series& b, bool unlike_allowed);

}  // namespace trainmark::cli

#endif  // TRAINMARK_TOOLS_TRAINMARK_RESULTS_COMPARABILITY_H_
