// Explains the gap between two times to train. A time is samples * (step + evaluation), the last
// two for each sample, so the gap divides exactly among those three causes.

#ifndef TRAINMARK_TOOLS_TRAINMARK_RESULTS_COMPARISON_H_
#define TRAINMARK_TOOLS_TRAINMARK_RESULTS_COMPARISON_H_

#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "common/formats/json.h"
#include "tools/trainmark/results/likeness.h"
#include "tools/trainmark/results/series.h"

namespace trainmark::cli {

struct Cause {
  std::string name;  // samples, step_speed or evaluation.
  // The samples of a run, or the seconds for each of them.
  double a;
  double b;
  double seconds;                // Its part of B's time less A's.
  std::optional<double> margin;  // Of those, with 99% confidence.
  bool significant;              // Beyond both the margin and the threshold.
};

struct Comparison {
  struct Side {
    Path folder;
    int runs;  // Those that are timed.
    int failed;
    double seconds;  // Their mean.
    std::string first_failure = {};
  };
  enum Verdict { kNoDifference, kImprovement, kRegression, kOffsetting };

  Side a;
  Side b;
  double threshold;  // A share of A's time.
  std::vector<Difference> configuration;
  std::vector<Difference> system;
  std::vector<Cause> causes = {};  // None if B has no timed run.
  Verdict verdict = kNoDifference;
  std::string blamed = {};  // A cause's name, or "failures".
};

// Series that differ in recipe or data are bad input, unless they are `allowed` to.
absl::StatusOr<Comparison> Compare(const Series& a, const Series& b, double threshold,
                                   bool unlike_allowed);

Json ToJson(const Comparison& comparison);
std::string Describe(const Comparison& comparison);

}  // namespace trainmark::cli

#endif  // TRAINMARK_TOOLS_TRAINMARK_RESULTS_COMPARISON_H_
