// One training run, from its run folder or from its log alone.

#ifndef TRAINMARK_TOOLS_TRAINMARK_RESULTS_RUN_H_
#define TRAINMARK_TOOLS_TRAINMARK_RESULTS_RUN_H_

#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "common/base/files.h"
#include "common/formats/json.h"
#include "tools/trainmark/results/log.h"

namespace trainmark::cli {

struct Run {
  // `path` is a run folder or a log.
  static absl::StatusOr<Run> Read(const Path& path);

  bool has_folder() const { return path != log_file; }
  std::string name() const { return path.filename(); }

  // Whether it is fit for a closed submission. A log alone can tell only that it is not.
  std::optional<bool> scored() const;
  std::vector<std::string> unscored_because() const;

  Path path;
  Path log_file;
  Log log = {};
  std::string benchmark = {};  // Empty if the log ends before it says.
  double start_ms = 0;
  std::optional<double> seconds = {};  // From run_start to run_stop.
  // Why that is no time to train, or nothing.
  std::string failure = {};
  // Objects, which are empty for a log alone.
  Json summary = Json::object();
  Json environment = Json::object();
  Json settings = Json::object();  // Each key's value as config.textproto writes it.
};

// An object. A file that does not exist counts as an empty one.
absl::StatusOr<Json> ReadRecord(const Path& file);

// "schedule.epochs": "3" for each value of a configuration that Trainmark wrote.
Json ListSettings(std::string_view config_text);

// A configuration that Trainmark wrote, without the credentials that its first release stored.
std::string WithoutCredentials(std::string_view config_text);

}  // namespace trainmark::cli

#endif  // TRAINMARK_TOOLS_TRAINMARK_RESULTS_RUN_H_
