// `trainmark score` and `trainmark compare`, which read finished runs.

#ifndef TRAINMARK_TOOLS_TRAINMARK_RESULTS_COMMAND_H_
#define TRAINMARK_TOOLS_TRAINMARK_RESULTS_COMMAND_H_

#include "absl/status/statusor.h"
#include "common/base/files.h"
#include "common/base/flags.h"
#include "tools/trainmark/installation.h"
#include "tools/trainmark/subcommand.h"

namespace trainmark::cli {

// Prints the score of each series under `path`, as JSON if `flags` has --json. Returns kSuccess if
// every series has a score.
absl::StatusOr<Exit> PrintScores(const Installation& installation, const Path& path,
                                 const Flags& flags);

Subcommand ScoreCommand();
Subcommand CompareCommand();

}  // namespace trainmark::cli

#endif  // TRAINMARK_TOOLS_TRAINMARK_RESULTS_COMMAND_H_
