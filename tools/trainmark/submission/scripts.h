// Generates the scripts and the README with which others can reproduce a submitted result.

#ifndef TRAINMARK_TOOLS_TRAINMARK_SUBMISSION_SCRIPTS_H_
#define TRAINMARK_TOOLS_TRAINMARK_SUBMISSION_SCRIPTS_H_

#include <map>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "tools/trainmark/results/rules.h"
#include "tools/trainmark/results/series.h"

namespace trainmark::cli {

inline constexpr std::string_view kImplementation = "trainmark";
inline constexpr std::string_view kSourceArchive = "trainmark-source.tar.gz";

// Returns the contents of the files in benchmarks/<name>/implementations/<system>/, by file name.
absl::StatusOr<std::map<std::string, std::string>> ScriptsFor(const Series& series,
                                                              const OfficialBenchmark& benchmark,
                                                              const std::string& system);

}  // namespace trainmark::cli

#endif  // TRAINMARK_TOOLS_TRAINMARK_SUBMISSION_SCRIPTS_H_
