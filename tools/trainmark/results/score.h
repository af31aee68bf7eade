// MLPerf's score: the mean time to train, without the fastest and the slowest run.
//
//   TM_ASSIGN_OR_RETURN(const Score score, ScoreOf(series));
//   std::cout << Describe(series, score);

#ifndef TRAINMARK_TOOLS_TRAINMARK_RESULTS_SCORE_H_
#define TRAINMARK_TOOLS_TRAINMARK_RESULTS_SCORE_H_

#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "common/formats/json.h"
#include "tools/trainmark/results/series.h"
#include "tools/trainmark/results/statistics.h"

namespace trainmark::cli {

struct Score {
  std::optional<double> minutes;  // If unset, `no_score_reason` says why.
  std::string no_score_reason;
  // Comes from a scaling.json beside the runs, or else from the reference convergence points.
  // `minutes` has already been multiplied by it.
  double scaling_factor = 1;
  std::vector<bool> counted;  // For each run, whether its time is part of the mean.
  // The times of the runs that did not fail, in seconds.
  SampleStats times;
  double fastest = 0;
  double slowest = 0;
};

absl::StatusOr<Score> ScoreOf(const Series& series);

Json ToJson(const Series& series, const Score& score);

// Returns a table for the console.
std::string Describe(const Series& series, const Score& score);

// Returns "counted", "dropped", "finished" (if there is no score) or "failed: <why>" for the run at
// index `run`.
std::string DescribeOutcome(const Series& series, const Score& score, size_t run);

// Returns the distinct reasons why runs of the series are not eligible.
std::vector<std::string> IneligibilityReasons(const Series& series);

// Shortens a long reason by dropping the list of keys after its colon.
std::string Abridged(const std::string& reason);

}  // namespace trainmark::cli

#endif  // TRAINMARK_TOOLS_TRAINMARK_RESULTS_SCORE_H_
