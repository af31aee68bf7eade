// MLPerf Training's submission tree.

#ifndef TRAINMARK_TOOLS_TRAINMARK_SUBMISSION_SUBMISSION_H_
#define TRAINMARK_TOOLS_TRAINMARK_SUBMISSION_SUBMISSION_H_

#include <map>
#include <span>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "common/base/files.h"
#include "common/formats/json.h"
#include "tools/trainmark/results/series.h"

namespace trainmark::cli {

struct SubmissionRequest {
  std::string org;
  std::string system;   // If empty, the logs' submission_platform.
  std::string ruleset;  // If empty, the newest that has all the benchmarks.
  std::string source_archive;
};

struct Submission {
  std::string ruleset;
  // By their paths, which start with <org>/ or, for what MLPerf has no benchmark for, with
  // <org>-unofficial/.
  std::map<Path, std::string> files = {};
  Json results = Json::array();
  std::map<Path, std::vector<std::string>> left_to_fill = {};  // The fields of each system's file.
  std::vector<std::string> warnings = {};
};

// Series that the rules do not allow are bad input. Logs are passed on as they are.
absl::StatusOr<Submission> Assemble(std::span<const Series> all, const SubmissionRequest& request);

}  // namespace trainmark::cli

#endif  // TRAINMARK_TOOLS_TRAINMARK_SUBMISSION_SUBMISSION_H_
