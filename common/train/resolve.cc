#include "common/train/resolve.h"

#include <algorithm>
#include <optional>
#include <random>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "common/base/files.h"
#include "common/base/spelling.h"
#include "common/base/status.h"
#include "common/base/status_macros.h"
#include "common/config/text_format.h"
#include "common/train/run.pb.h"
#include "common/train/run_folder.h"
#include "common/train/target.h"

namespace trainmark {
namespace {

absl::Status CheckDivision(const RunConfig& run, int ranks) {
  const int64_t size = run.global_batch_size();
  const int64_t parts = ranks * run.accumulation_steps();
  if (size % parts == 0) return absl::OkStatus();
  const int64_t below = size / parts * parts;
  return BadInput(
      "global_batch_size %d does not divide among %d ranks with accumulation_steps=%d; use %s%d",
      size, ranks, run.accumulation_steps(), below > 0 ? absl::StrCat(below, " or ") : "",
      below + parts);
}

absl::Status Check(const WorkloadDefinition& workload, const Arguments& arguments,
                   const Config& config) {
  TM_RETURN_IF_ERROR(config.Validate());
  const auto run = config.Get<RunConfig>();
  TM_RETURN_IF_ERROR(Validate(run.target(), workload.metrics));
  const std::vector<std::string> rulesets = {"3.1.0", "4.0.0"};
  if (std::ranges::count(rulesets, run.submission().ruleset()) == 0) {
    return BadInput("submission.ruleset: logs are checked against %s only, not %s",
                    absl::StrJoin(rulesets, " and "), run.submission().ruleset());
  }
  if (arguments.command == "train" || arguments.command == "bench") {
    TM_RETURN_IF_ERROR(CheckDivision(run, arguments.nproc));
  }
  return workload.validate(config);
}

// The configuration file of the run that this command continues or uses, if there is one.
std::optional<Path> EarlierRun(const Arguments& arguments) {
  if (arguments.resume && Exists(arguments.out / kConfigFile)) return arguments.out / kConfigFile;
  if (arguments.command == "train" || arguments.weights.empty() || !arguments.preset.empty()) {
    return std::nullopt;
  }
  // The weights may be a run, or one of its checkpoints.
  for (const Path& folder : {arguments.weights, arguments.weights / "../.."}) {
    if (Exists(folder / kConfigFile)) return folder / kConfigFile;
  }
  return std::nullopt;
}

absl::StatusOr<RunRecord> ReadRecord(const WorkloadDefinition& workload, const Path& file) {
  RunConfig saved;
  TM_RETURN_IF_ERROR(ReadTextProto(file, saved));
  if (saved.run().format_version() > kRunFolderFormatVersion) {
    return BadInput("%s has format version %d; it needs a newer Trainmark", file.string(),
                    saved.run().format_version());
  }
  if (saved.run().workload() != workload.name) {
    return BadInput("%s is not from a run of %s", file.string(), workload.name);
  }
  return saved.run();
}

// The flags, over what an earlier run recorded.
RunConfig Record(const WorkloadDefinition& workload, const Arguments& arguments,
                 const RunRecord& earlier) {
  RunConfig config;
  RunRecord& record = *config.mutable_run();
  record.set_format_version(kRunFolderFormatVersion);
  record.set_workload(workload.name);
  record.set_command(arguments.command);
  record.set_preset(!arguments.preset.empty() ? arguments.preset
                    : earlier.has_preset()    ? earlier.preset()
                                              : "tiny");
  record.set_seed(
      arguments.seed.value_or(earlier.has_seed() ? earlier.seed() : std::random_device()()));
  const bool inherit_data = arguments.data.empty() && arguments.command != "bench";
  record.set_data(inherit_data ? earlier.data() : arguments.data.string());
  record.set_weights(arguments.weights.empty() ? earlier.weights() : arguments.weights.string());
  return config;
}

absl::Status CheckUnchanged(const WorkloadDefinition& workload, const Path& file,
                            const Config& config) {
  TM_ASSIGN_OR_RETURN(const Config saved, LoadPreset(workload, file));
  const std::string command(saved.Get<RunConfig>().run().command());
  if (command != "train")
    return BadInput("%s is from %s; only train resumes", file.string(), command);
  const std::vector<std::string> changes = config.ChangesFrom(saved, Key::TUNABLE);
  if (changes.empty()) return absl::OkStatus();
  return BadInput(
      "a resumed run keeps its configuration; to change it, start a new run from --weights=%s\n  "
      "%s",
      file.parent_path().string(), absl::StrJoin(changes, "\n  "));
}

}  // namespace

absl::StatusOr<Config> ResolveConfig(const WorkloadDefinition& workload,
                                     const Arguments& arguments) {
  const std::optional<Path> earlier_file = EarlierRun(arguments);
  RunRecord earlier;
  if (earlier_file) {
    TM_ASSIGN_OR_RETURN(earlier, ReadRecord(workload, *earlier_file));
  }
  const RunConfig flags = Record(workload, arguments, earlier);

  // Naming the same built-in preset again does not undo the run's overrides.
  const bool same_preset =
      arguments.preset.empty() ||
      (arguments.preset == earlier.preset() && workload.presets.contains(arguments.preset));
  TM_ASSIGN_OR_RETURN(Config config, LoadPreset(workload, earlier_file && same_preset
                                                              ? earlier_file->string()
                                                              : std::string(flags.run().preset())));
  for (const std::string& assignment : arguments.overrides) {
    if (assignment.starts_with("run."))
      return BadInput("%s: this key is set by a flag", assignment);
    TM_RETURN_IF_ERROR(config.Override(assignment));
  }
  config.Merge(flags);
  TM_RETURN_IF_ERROR(Check(workload, arguments, config));
  if (arguments.resume && earlier_file) {
    TM_RETURN_IF_ERROR(CheckUnchanged(workload, *earlier_file, config));
  }
  return config;
}

absl::StatusOr<Config> LoadPreset(const WorkloadDefinition& workload, const std::string& preset) {
  std::string text;
  if (workload.presets.contains(preset)) {
    text = workload.presets.at(preset);
  } else if (Exists(preset)) {
    TM_ASSIGN_OR_RETURN(text, ReadTextFile(preset));
  } else {
    return BadInput("--preset=%s is neither a preset nor a file; %s", preset,
                    Suggest(preset, PresetNames(workload)));
  }
  Config config({RunConfig::descriptor(), workload.config});
  TM_RETURN_IF_ERROR(config.MergeText(text, preset));
  return config;
}

std::vector<std::string> PresetNames(const WorkloadDefinition& workload) {
  std::vector<std::string> names;
  names.reserve(workload.presets.size());
  for (const auto& [name, text] : workload.presets) names.push_back(name);
  return names;
}

}  // namespace trainmark
