// Assembles the files of an MLPerf Training submission in memory.

#ifndef TRAINMARK_TOOLS_TRAINMARK_SUBMISSION_SUBMISSION_H_
#define TRAINMARK_TOOLS_TRAINMARK_SUBMISSION_SUBMISSION_H_

#include <map>
#include <span>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "common/base/files.h"
#include "common/formats/json.h"
#include "tools/trainmark/installation.h"
#include "tools/trainmark/results/series.h"

namespace trainmark::cli {

struct SubmissionRequest {
  std::string org;
  std::string system;          // If empty, the logs' submission_platform.
  std::string ruleset;         // If empty, the newest that has all the benchmarks.
  std::string source_archive;  // The archive's contents, not its path.
  std::span<const OfficialBenchmark> benchmarks = {};  // The benchmarks of all the workloads.
};

struct Submission {
  std::string ruleset;
  // The contents of each file, by path. Paths start with <org>/, or with <org>-unofficial/ for
  // results that are not of an official benchmark.
  std::map<Path, std::string> files = {};
  Json results = Json::array();
  // For each system description file, the fields that the submitter must fill in.
  std::map<Path, std::vector<std::string>> left_to_fill = {};
  std::vector<std::string> warnings = {};
};

// A series that breaks MLPerf's rules is bad input. Logs are copied unchanged.
absl::StatusOr<Submission> Assemble(std::span<const Series> all, const SubmissionRequest& request);

}  // namespace trainmark::cli

#endif  // TRAINMARK_TOOLS_TRAINMARK_SUBMISSION_SUBMISSION_H_
