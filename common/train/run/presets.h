// Loads presets. A preset is a text proto with the shared keys (RunConfig) and the workload's own.

#ifndef TRAINMARK_COMMON_TRAIN_RUN_PRESETS_H_
#define TRAINMARK_COMMON_TRAIN_RUN_PRESETS_H_

#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "common/config/config.h"
#include "common/train/workload.h"

namespace trainmark {

// `origin` says where the text came from, for error messages.
absl::StatusOr<Config> ParsePreset(const WorkloadDefinition& workload, const std::string& text,
                                   std::string_view origin);

// `preset` is the name of a built-in preset or the path of a file.
absl::StatusOr<Config> LoadPreset(const WorkloadDefinition& workload, const std::string& preset);

std::vector<std::string> PresetNames(const WorkloadDefinition& workload);

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_TRAIN_RUN_PRESETS_H_
