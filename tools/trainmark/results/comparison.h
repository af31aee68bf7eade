// Explains the gap between two times to train, A and B. A time is
//   samples * (step seconds per sample + evaluation seconds per sample),
// so the gap divides exactly among those three causes.

#ifndef TRAINMARK_TOOLS_TRAINMARK_RESULTS_COMPARISON_H_
#define TRAINMARK_TOOLS_TRAINMARK_RESULTS_COMPARISON_H_

#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "common/formats/json.h"
#include "tools/trainmark/results/comparability.h"
#include "tools/trainmark/results/series.h"

namespace trainmark::cli {

struct Cause {
  std::string name;  // samples, step_speed or evaluation; or time, if logs do not tell those apart.
  // The values for A and B: samples per run for the cause `samples`, and otherwise seconds per
  // sample.
  double a;
  double b;
  double seconds;                // This cause's share of B's time minus A's.
  std::optional<double> margin;  // Half the width of the 99% confidence interval of `seconds`.
  bool significant;              // Whether `seconds` exceeds both the margin and the threshold.
};

struct Comparison {
  struct Side {
    Path folder;
    int runs;  // The number of runs that have a usable time.
    int failed;
    double seconds;  // The mean time of those runs.
    std::string first_failure = {};
  };
  enum Verdict { kNoDifference, kImprovement, kRegression, kOffsetting };

  Side a;
  Side b;
  double threshold;  // A fraction of A's time.
  // Whether a side has only logs. Then `configuration` compares what they log, and `system` is
  // empty.
  bool from_logs_alone = false;
  std::vector<Difference> configuration = {};
  std::vector<Difference> system = {};
  std::vector<Cause> causes = {};  // Empty if B has no timed run.
  Verdict verdict = kNoDifference;
  std::string blamed = {};  // A cause's name, or "failures".
};

// Series that differ in recipe or data are bad input, unless `unlike_allowed`.
absl::StatusOr<Comparison> Compare(const Series& a, const Series& b, double threshold,
                                   bool unlike_allowed);

Json ToJson(const Comparison& comparison);
std::string Describe(const Comparison& comparison);

}  // namespace trainmark::cli

#endif  // TRAINMARK_TOOLS_TRAINMARK_RESULTS_COMPARISON_H_
