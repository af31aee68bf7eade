// MLPerf's score: the mean time to train, without the fastest and the slowest run.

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
  std::optional<double> minutes;
  std::string none_because;
  // From a scaling.json beside the runs, or else from the reference points. It is part of
  // `minutes`.
  double scaling_factor = 1;
  std::vector<bool> counted;  // For each run.
  // Of the runs that did not fail, in seconds.
  Sample times;
  double fastest = 0;
  double slowest = 0;
};

absl::StatusOr<Score> ScoreOf(const Series& series);

Json ToJson(const Series& series, const Score& score);

// A table for people.
std::string Describe(const Series& series, const Score& score);

// What became of a run: "counted", "dropped" or why it failed.
std::string PartOf(const Series& series, const Score& score, size_t run);

// The reasons of all runs, each once.
std::vector<std::string> ReasonsUnscored(const Series& series);

// Without its list of keys, if that is long.
std::string Abridged(const std::string& reason);

}  // namespace trainmark::cli

#endif  // TRAINMARK_TOOLS_TRAINMARK_RESULTS_SCORE_H_
