// The parsed command line of a workload's program, and the configuration that it resolves to.

#ifndef TRAINMARK_COMMON_TRAIN_RUN_REQUEST_H_
#define TRAINMARK_COMMON_TRAIN_RUN_REQUEST_H_

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "common/base/files.h"
#include "common/base/flags.h"
#include "common/config/config.h"
#include "common/formats/json.h"
#include "common/train/context.h"
#include "common/train/definition.h"
#include "common/train/workload.h"

namespace trainmark {

// The command line: <name> [command] [flags] [key=value ...]. Paths are absolute, or empty if they
// were not given.
struct Arguments {
  std::string command = "train";
  Purpose purpose = {.computes_gradients = true, .produces_weights = true};
  std::string preset = {};  // As the user typed it.
  Path data = {};
  Path cache = {};
  Path out = {};
  Path weights = {};
  std::optional<uint64_t> seed = {};
  std::string device = "auto";
  int nproc = 1;  // The number of ranks in the job, even if an external launcher started them.
  std::optional<int64_t> max_steps = {};
  bool resume = false;
  std::vector<std::string> overrides = {};
  bool profile = false;
  bool cache_cleared = false;
  std::optional<int64_t> deadline = {};  // In seconds since 1970.
  int max_restarts = 0;
  // The value of logging.mirror including its credentials, which the configuration must not hold.
  std::string mirror = {};
  Flags flags = {};  // All flags as they were typed, including the workload's own.
};

// The arguments and their validated configuration, which is the same on all ranks.
struct Request {
  const WorkloadDefinition& definition;
  const Arguments& arguments;
  const Config& config;
  int64_t start_ms;  // When the program started, in milliseconds since 1970.
  // The result of qualifying the fast paths, for summary.json. Null if qualification does not
  // apply.
  Json qualification = {};
};

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_TRAIN_RUN_REQUEST_H_
