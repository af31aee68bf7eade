#include "common/train/run/presets.h"

#include "common/base/files.h"
#include "common/base/spelling.h"
#include "common/base/status.h"
#include "common/base/status_macros.h"
#include "common/train/run/run.pb.h"

namespace trainmark {

absl::StatusOr<Config> ParsePreset(const WorkloadDefinition& workload, const std::string& text,
                                   std::string_view origin) {
  Config config({RunConfig::descriptor(), workload.config});
  const std::string defaults = config.ToText();
  TM_RETURN_IF_ERROR(config.MergeText(text, origin));
  if (config.ToText() == defaults) {
    return BadInput("%s sets no keys; the config command prints a preset to start from", origin);
  }
  return config;
}

absl::StatusOr<Config> LoadPreset(const WorkloadDefinition& workload, const std::string& preset) {
  const bool built_in = workload.presets.contains(preset);
  if (!built_in && !Exists(preset)) {
    return BadInput("--preset=%s is neither a preset nor a file; %s", preset,
                    Suggest(preset, PresetNames(workload)));
  }
  TM_ASSIGN_OR_RETURN(const std::string text, built_in
                                                  ? DecodeText(workload.presets.at(preset), preset)
                                                  : ReadTextFile(preset));
  return ParsePreset(workload, text, preset);
}

std::vector<std::string> PresetNames(const WorkloadDefinition& workload) {
  std::vector<std::string> names;
  names.reserve(workload.presets.size());
  for (const auto& [name, text] : workload.presets) names.push_back(name);
  return names;
}

}  // namespace trainmark
