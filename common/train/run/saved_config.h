// Reads and writes saved configurations. A run saves its configuration in the run folder, and
// embeds a copy in its weights.

#ifndef TRAINMARK_COMMON_TRAIN_RUN_SAVED_CONFIG_H_
#define TRAINMARK_COMMON_TRAIN_RUN_SAVED_CONFIG_H_

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "common/base/files.h"
#include "common/config/config.h"
#include "common/train/workload.h"

namespace trainmark {

// Returns the configuration to embed in the weights. Weights get shared with other people, so the
// run's paths are left out.
std::string ConfigTextForWeights(Config config);

// Replaces the keys fast_paths.qualified_on and fast_paths.qualified. Empty values unset them.
absl::Status SetQualifiedFastPaths(std::string_view cards, const std::vector<std::string>& paths,
                                   Config& config);

// Returns the configuration of the run in `folder`, or nullopt if the folder holds no run.
absl::StatusOr<std::optional<Config>> ConfigOfRun(const WorkloadDefinition& workload,
                                                  const Path& folder);

// Returns the configuration of the run folder that holds `weights`, or else their embedded copy.
// Returns nullopt for weights that another program wrote.
absl::StatusOr<std::optional<Config>> ConfigOfWeights(const WorkloadDefinition& workload,
                                                      const Path& weights);

// Returns false if the weights carry no configuration.
absl::StatusOr<bool> WereTrainedOnGeneratedData(const WorkloadDefinition& workload,
                                                const Path& weights);

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_TRAIN_RUN_SAVED_CONFIG_H_
