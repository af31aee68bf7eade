#include "common/train/run/saved_config.h"

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "common/base/status.h"
#include "common/base/status_macros.h"
#include "common/checkpoint/checkpoint.h"
#include "common/checkpoint/weights.h"
#include "common/config/text_format.h"
#include "common/logging/journal.h"
#include "common/train/run/run.pb.h"
#include "common/train/run/run_folder.h"

namespace trainmark {
namespace {

Path RunOfWeights(const Path& weights) {
  return IsCheckpoint(weights) ? weights / "../.." : weights;
}

absl::StatusOr<Config> ParseSaved(const WorkloadDefinition& workload, const std::string& text,
                                  const Path& origin) {
  // A later release or another workload has keys that this program lacks. Check the version and the
  // workload first, with unknown keys skipped, to give a better error.
  RunConfig saved;
  TM_RETURN_IF_ERROR(ParseTextProto(text, origin.string(), UnknownKeys::kSkip, saved));
  if (saved.run().format_version() > kRunFolderFormatVersion) {
    return BadInput("%s has format version %d; it needs a newer Trainmark", origin.string(),
                    saved.run().format_version());
  }
  if (saved.run().workload() != workload.name) {
    return BadInput("%s is not from a run of %s", origin.string(), workload.name);
  }
  Config config({RunConfig::descriptor(), workload.config});
  for (const auto& [name, declaration] : config.Declarations()) {
    if (!declaration.has_former_default()) continue;
    TM_RETURN_IF_ERROR(config.Override(absl::StrCat(name, "=", declaration.former_default())));
  }
  TM_RETURN_IF_ERROR(config.MergeText(text, origin.string()));
  return config;
}

}  // namespace

std::string ConfigTextForWeights(Config config) {
  RunConfig no_paths;
  no_paths.mutable_run()->set_preset(
      Path(config.Get<RunConfig>().run().preset()).filename().string());
  no_paths.mutable_run()->set_trained_on_generated_data(
      config.Get<RunConfig>().run().data().empty());
  no_paths.mutable_run()->set_data("");
  no_paths.mutable_run()->set_weights("");
  config.Merge(no_paths);
  config.Override("logging.mirror=").IgnoreError();
  // Permission to use unfit weights applies to one run, and not to later users of its weights.
  config.Override("allow.unfit_weights=").IgnoreError();
  for (const auto& [name, declaration] : config.Declarations()) {
    if (declaration.path()) config.Override(name + "=").IgnoreError();
  }
  return config.ToText();
}

absl::Status SetQualifiedFastPaths(std::string_view cards, const std::vector<std::string>& paths,
                                   Config& config) {
  TM_RETURN_IF_ERROR(config.Override(absl::StrCat("fast_paths.qualified_on=", cards)));
  return config.Override("fast_paths.qualified=" + absl::StrJoin(paths, ","));
}

absl::StatusOr<std::optional<Config>> ConfigOfRun(const WorkloadDefinition& workload,
                                                  const Path& folder) {
  const Path file = folder / kConfigFile;
  if (!Exists(file)) return std::nullopt;
  TM_ASSIGN_OR_RETURN(const std::string text, ReadTextFile(file));
  return ParseSaved(workload, text, file);
}

absl::StatusOr<bool> WereTrainedOnGeneratedData(const WorkloadDefinition& workload,
                                                const Path& weights) {
  TM_ASSIGN_OR_RETURN(const std::optional<Config> config, ConfigOfWeights(workload, weights));
  if (!config) return false;
  const RunRecord record = config->Get<RunConfig>().run();
  return Exists(RunOfWeights(weights) / kConfigFile) ? record.data().empty()
                                                     : record.trained_on_generated_data();
}

absl::StatusOr<std::optional<Config>> ConfigOfWeights(const WorkloadDefinition& workload,
                                                      const Path& weights) {
  const Path run = RunOfWeights(weights);
  if (Exists(run / kConfigFile)) return ConfigOfRun(workload, run);
  Journal silent(nullptr);
  TM_ASSIGN_OR_RETURN(const StoredState stored,
                      OpenWeights(weights, silent, workload.weights_entry));
  if (!stored.texts().contains(kConfigText)) return std::nullopt;
  return ParseSaved(workload, stored.texts().at(kConfigText), weights);
}

}  // namespace trainmark
