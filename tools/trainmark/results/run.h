// One training run, from its run folder or from its log alone.

#ifndef TRAINMARK_TOOLS_TRAINMARK_RESULTS_RUN_H_
#define TRAINMARK_TOOLS_TRAINMARK_RESULTS_RUN_H_

#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "common/base/files.h"
#include "common/formats/json.h"
#include "tools/trainmark/installation.h"
#include "tools/trainmark/results/log.h"

namespace trainmark::cli {

struct Run {
  // `path` is a run folder or a log.
  static absl::StatusOr<Run> Read(const Path& path);

  bool has_folder() const { return path != log_file; }
  std::string name() const { return path.filename(); }

  // Whether the run is fit for a closed submission. A log without its run folder can prove only
  // that the run is not, so the result is otherwise nullopt.
  std::optional<bool> eligible() const;
  std::vector<std::string> ineligible_because() const;

  Path path;
  Path log_file;
  Log log = {};
  std::string benchmark = {};  // Empty if the log does not name a benchmark.
  // Set by FindSeries, if a workload implements `benchmark`.
  const OfficialBenchmark* official = nullptr;
  double start_ms = 0;                 // The time of run_start, or 0 if the run never started.
  std::optional<double> seconds = {};  // From run_start to run_stop.
  // Why `seconds` is not a valid time to train. Empty if it is valid.
  std::string failure = {};
  // The contents of the run folder's files. These objects are empty for a log without its folder.
  Json summary = Json::object();
  Json environment = Json::object();
  Json settings = Json::object();  // Each key's value as config.textproto writes it.
};

// Reads a file that holds one JSON object. Returns an empty object if the file does not exist, and
// bad input if its format_version is too new.
absl::StatusOr<Json> ReadRecord(const Path& file);

// Flattens a config.textproto that Trainmark wrote into an object of strings, such as
// {"schedule.epochs": "3"}.
Json ListSettings(std::string_view config_text);

// Hides the credentials that Trainmark's first release stored in the logging.mirror of a
// config.textproto.
std::string WithoutCredentials(std::string_view config_text);

}  // namespace trainmark::cli

#endif  // TRAINMARK_TOOLS_TRAINMARK_RESULTS_RUN_H_
