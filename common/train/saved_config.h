// The configuration that a run folder keeps, and the copy that travels with the run's weights.

#ifndef TRAINMARK_COMMON_TRAIN_SAVED_CONFIG_H_
#define TRAINMARK_COMMON_TRAIN_SAVED_CONFIG_H_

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

// The name of the copy among the texts of the weights.
inline constexpr char kConfigText[] = "trainmark_config";

// The copy. Weights are passed around, so it leaves out the run's paths.
std::string ConfigTextForWeights(Config config);

// Replaces the keys fast_paths.qualified_on and fast_paths.qualified. Empty values unset them.
absl::Status SetQualified(std::string_view cards, const std::vector<std::string>& paths,
                          Config& config);

// Nothing if `folder` holds no run.
absl::StatusOr<std::optional<Config>> ConfigOfRun(const WorkloadDefinition& workload,
                                                  const Path& folder);

// That of the run that the weights lie in, or else their copy. Other programs' weights have none.
absl::StatusOr<std::optional<Config>> ConfigOfWeights(const WorkloadDefinition& workload,
                                                      const Path& weights);

// False too if the weights do not say.
absl::StatusOr<bool> WereTrainedOnGeneratedData(const WorkloadDefinition& workload,
                                                const Path& weights);

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_TRAIN_SAVED_CONFIG_H_
