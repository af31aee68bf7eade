#include "common/train/run/resolve.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>
#include <optional>
#include <random>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "absl/strings/strip.h"
#include "common/base/files.h"
#include "common/base/spelling.h"
#include "common/base/status.h"
#include "common/base/status_macros.h"
#include "common/device/fast_path.h"
#include "common/logging/mirror.h"
#include "common/train/definition.h"
#include "common/train/run/presets.h"
#include "common/train/run/run.pb.h"
#include "common/train/run/run_folder.h"
#include "common/train/run/saved_config.h"
#include "common/train/run/target.h"

namespace trainmark {
namespace {

absl::Status CheckBatchIsDivisible(const RunConfig& run, int ranks) {
  const int64_t size = run.global_batch_size();
  const int64_t parts = ranks * run.accumulation_steps();
  if (size % parts == 0) return absl::OkStatus();
  const int64_t below = size / parts * parts;
  const std::string fewer_passes =
      size % ranks != 0 ? ""
                        : absl::StrCat(", or accumulation_steps=",
                                       std::gcd(size / ranks, run.accumulation_steps()));
  return BadInput(
      "global_batch_size %d does not divide among %d ranks with accumulation_steps=%d; use %s%d%s",
      size, ranks, run.accumulation_steps(), below > 0 ? absl::StrCat(below, " or ") : "",
      below + parts, fewer_passes);
}

std::vector<std::string> Rulesets(const WorkloadDefinition& workload, const Config& config) {
  return BenchmarkOf(workload, config).value_or(Benchmark{}).rulesets;
}

// A script may pass the same fast path names to several workloads. So a name that this program
// lacks is refused only if it looks like a misspelling of a known name.
absl::Status CheckSpelling(const FastPathsConfig& config) {
  std::vector<std::string> known;
  for (const FastPath* path : AllFastPaths()) known.emplace_back(path->name());
  for (const auto& [key, names] :
       {std::pair("on", &config.on()), std::pair("off", &config.off())}) {
    for (const std::string& name : *names) {
      const std::optional<std::string> nearest = NearestWord(name, known);
      if (nearest.value_or(name) == name) continue;
      return BadInput("fast_paths.%s: cannot use '%s'; did you mean '%s'?", key, name, *nearest);
    }
  }
  return absl::OkStatus();
}

absl::Status CheckWeightsSuitGeneratedData(const WorkloadDefinition& workload,
                                           const RunConfig& run) {
  TM_ASSIGN_OR_RETURN(const bool suit, WereTrainedOnGeneratedData(workload, run.run().weights()));
  if (suit || run.allow().unfit_weights()) return absl::OkStatus();
  return BadInput(
      "eval needs --data, since %s is not known to have been trained on generated data; to "
      "evaluate it on that all the same, add allow.unfit_weights=true",
      run.run().weights());
}

absl::Status CheckSharding(const WorkloadDefinition& workload, const DistributedConfig& config,
                           int ranks) {
  const Sharding::Mode mode = config.sharding();
  if (!workload.model_size && (mode == Sharding::optimizer || mode == Sharding::full)) {
    return BadInput(
        "distributed.sharding=%s: %s has no blocks of weights to shard; leave the key out",
        Sharding::Mode_Name(mode), workload.name);
  }
  if (!config.has_sharding_group() || ranks % std::min(config.sharding_group(), ranks) == 0) {
    return absl::OkStatus();
  }
  return BadInput(
      "distributed.sharding_group=%d does not divide the %d ranks; give another, or unset it with "
      "distributed.sharding_group=",
      config.sharding_group(), ranks);
}

absl::Status CheckConfig(const WorkloadDefinition& workload, const Arguments& arguments,
                         const Config& config) {
  TM_RETURN_IF_ERROR(config.Validate());
  const auto run = config.Get<RunConfig>();
  TM_RETURN_IF_ERROR(Validate(run.target(), workload.metrics));
  TM_RETURN_IF_ERROR(CheckSpelling(run.fast_paths()));
  TM_RETURN_IF_ERROR(CheckSharding(workload, run.distributed(), arguments.nproc));
  if (run.precision() == Precision::fp8 && !workload.trains_in_fp8) {
    return BadInput("precision=fp8: %s has no layers that train in FP8; use bf16", workload.name);
  }
  const std::vector<std::string> rulesets = Rulesets(workload, config);
  if (std::ranges::count(rulesets, run.submission().ruleset()) == 0) {
    return BadInput("submission.ruleset: logs are checked against %s, and not against %s",
                    absl::StrJoin(rulesets, ", "), run.submission().ruleset());
  }
  if (run.probe().drill_rank() >= arguments.nproc && arguments.command == "probe") {
    return BadInput("the drill's rank is %d, and the last rank is %d", run.probe().drill_rank(),
                    arguments.nproc - 1);
  }
  if (arguments.purpose.computes_gradients) {
    TM_RETURN_IF_ERROR(CheckBatchIsDivisible(run, arguments.nproc));
  }
  if (arguments.command == "eval" && !arguments.weights.empty() && run.run().data().empty()) {
    TM_RETURN_IF_ERROR(CheckWeightsSuitGeneratedData(workload, run));
  }
  return workload.validate ? workload.validate(config) : absl::OkStatus();
}

// `resumed` is the configuration of the run that --resume continues, if there is one.
absl::StatusOr<Config> BaseConfig(const WorkloadDefinition& workload, const Arguments& arguments,
                                  const std::optional<Config>& resumed) {
  const std::string& preset = arguments.preset;
  // Naming the same built-in preset again does not undo a run's overrides.
  const auto applies = [&](const std::optional<Config>& saved) {
    return saved && (preset.empty() || (workload.presets.contains(preset) &&
                                        preset == saved->Get<RunConfig>().run().preset()));
  };
  if (applies(resumed)) return *resumed;
  if (!arguments.purpose.produces_weights && !arguments.weights.empty()) {
    TM_ASSIGN_OR_RETURN(std::optional<Config> trained,
                        ConfigOfWeights(workload, arguments.weights));
    if (applies(trained)) {
      // Apply the EXIF orientation, whether or not the run that trained the weights did.
      TM_RETURN_IF_ERROR(trained->Override("exif_orientation=true"));
      // How the training job divided its memory says nothing about this job's devices.
      for (const char* key : {"sharding=auto", "sharding_group=", "device_gigabytes="}) {
        TM_RETURN_IF_ERROR(trained->Override(absl::StrCat("distributed.", key)));
      }
      return *std::move(trained);
    }
  }
  if (!preset.empty() || arguments.weights.empty() || !workload.preset_for_weights) {
    return LoadPreset(workload, preset.empty() ? "tiny" : preset);
  }
  TM_ASSIGN_OR_RETURN(const std::string suitable, workload.preset_for_weights(arguments.weights));
  TM_ASSIGN_OR_RETURN(Config config, LoadPreset(workload, suitable));
  TM_RETURN_IF_ERROR(config.Override("run.preset=" + suitable));
  return config;
}

// Returns the `run` keys for these flags. A flag that was not given keeps the value that an earlier
// run or a preset file recorded.
RunConfig RecordFlags(const WorkloadDefinition& workload, const Arguments& arguments,
                      const RunRecord& earlier) {
  const auto flag_or = [](const Path& flag, const Path& recorded) {
    return (flag.empty() && !recorded.empty() ? absolute(recorded) : flag).string();
  };
  RunConfig config;
  RunRecord& record = *config.mutable_run();
  record.set_format_version(kRunFolderFormatVersion);
  record.set_workload(workload.name);
  record.set_command(arguments.command);
  record.set_preset(!arguments.preset.empty() ? arguments.preset
                    : earlier.has_preset()    ? earlier.preset()
                                              : "tiny");
  if (arguments.seed || earlier.has_seed()) {
    record.set_seed(arguments.seed.value_or(earlier.seed()));
  } else if (arguments.command != "config") {
    // Otherwise all runs of the printed preset would share a seed.
    record.set_seed(std::random_device()());
  }
  record.set_data(flag_or(arguments.data, arguments.command == "bench" ? "" : earlier.data()));
  record.set_weights(flag_or(arguments.weights, earlier.weights()));
  return config;
}

// Makes a local mirror's path absolute, since the run may be resumed from another working
// directory.
RunConfig AbsoluteMirrorPath(const std::string& mirror) {
  RunConfig config;
  if (!mirror.empty() && !IsRemote(mirror))
    config.mutable_logging()->set_mirror(ParsePath(mirror).string());
  return config;
}

// Rescales the schedule from schedule.for_batch_size to the actual batch size. Keys that the
// command line sets are not rescaled.
absl::Status ScaleScheduleToBatch(std::span<const std::string> overrides, Config& config) {
  const auto run = config.Get<RunConfig>();
  const ScheduleConfig& schedule = run.schedule();
  if (!schedule.has_for_batch_size() || schedule.for_batch_size() == run.global_batch_size()) {
    return absl::OkStatus();
  }
  const double ratio = 1.0 * run.global_batch_size() / schedule.for_batch_size();
  const auto scale = [&](int64_t steps) { return std::llround(steps / ratio); };
  std::vector<int64_t> drops(schedule.drop_steps_size());
  std::ranges::transform(schedule.drop_steps(), drops.begin(), scale);
  std::map<std::string, std::string> scaled = {
      {"schedule.for_batch_size=", absl::StrCat(run.global_batch_size())},
      {"schedule.drop_steps=", absl::StrJoin(drops, ",")},
      {"schedule.peak_learning_rate=",
       absl::StrFormat("%.12g", schedule.peak_learning_rate() * ratio)}};
  if (schedule.has_steps()) {
    scaled["schedule.steps="] = absl::StrCat(std::max<int64_t>(scale(schedule.steps()), 1));
  }
  for (const std::string& given : overrides) {
    if (!given.starts_with("schedule.for_")) scaled.erase(given.substr(0, given.find('=') + 1));
  }
  for (const auto& [key, value] : scaled) TM_RETURN_IF_ERROR(config.Override(key + value));
  return absl::OkStatus();
}

absl::Status AdaptToUsersFiles(const WorkloadDefinition& workload, const Arguments& arguments,
                               Config& config) {
  Journal silent(nullptr);
  TM_ASSIGN_OR_RETURN(const std::vector<std::string> assignments,
                      workload.adapt(config, arguments.purpose, {arguments.cache, silent}));
  for (const std::string& assignment : assignments) {
    const std::string key = assignment.substr(0, assignment.find('=') + 1);
    const auto sets_key = [&](const std::string& given) { return given.starts_with(key); };
    if (std::ranges::none_of(arguments.overrides, sets_key))
      TM_RETURN_IF_ERROR(config.Override(assignment));
  }
  return absl::OkStatus();
}

RunConfig BatchOfProbe(const RunConfig& run, int ranks) {
  const ProbeConfig& probe = run.probe();
  const int64_t own =
      probe.has_samples_per_rank() ? probe.samples_per_rank() : run.global_batch_size();
  RunConfig config;
  config.mutable_probe()->set_samples_per_rank(own);
  config.set_global_batch_size(own * ranks);
  return config;
}

absl::Status CheckUnchanged(const Config& saved, const Config& config, const Path& folder) {
  const RunRecord record = saved.Get<RunConfig>().run();
  if (record.command() != "train") {
    return BadInput("%s is from %s; only train resumes", folder.string(), record.command());
  }
  std::vector<std::string> changes = config.ChangesFrom(saved, Key::TUNABLE);
  if (record.weights().empty() && !config.Get<RunConfig>().run().weights().empty()) {
    changes.emplace_back("--weights: the run began without any");
  }
  if (changes.empty()) return absl::OkStatus();
  return BadInput(
      "a resumed run keeps its configuration; to change it, start a new run with --preset=%s "
      "--weights=%s\n  %s",
      (folder / kConfigFile).string(), folder.string(), absl::StrJoin(changes, "\n  "));
}

// Applies a `key=value` from the command line. The keys under `run` only record the flags.
absl::Status ApplyOverride(const std::string& assignment, Config& config) {
  absl::Status status = assignment.starts_with("run.")
                            ? BadInput("%s: this key is set by a flag", assignment)
                            : config.Override(assignment);
  if (status.ok()) return status;
  const std::string_view bare = absl::StripPrefix(assignment, "run.");
  for (const std::string_view flag : {"preset=", "seed=", "data=", "weights=", "out=", "cache=",
                                      "device=", "nproc=", "max_steps="}) {
    if (bare.starts_with(flag)) return BadInput("%s: did you mean --%s?", assignment, bare);
  }
  return status;
}

}  // namespace

absl::StatusOr<Config> ResolveConfig(const WorkloadDefinition& workload,
                                     const Arguments& arguments) {
  TM_ASSIGN_OR_RETURN(const std::optional<Config> resumed,
                      arguments.resume ? ConfigOfRun(workload, arguments.out) : std::nullopt);
  TM_ASSIGN_OR_RETURN(Config config, BaseConfig(workload, arguments, resumed));
  // The list of qualified fast paths is valid only for the run that it was qualified for, and not
  // for other runs that reuse that run's configuration.
  const FastPathsConfig kept = resumed ? resumed->Get<RunConfig>().fast_paths() : FastPathsConfig();
  TM_RETURN_IF_ERROR(SetQualifiedFastPaths(
      kept.qualified_on(), {kept.qualified().begin(), kept.qualified().end()}, config));
  for (const std::string& assignment : arguments.overrides) {
    TM_RETURN_IF_ERROR(ApplyOverride(assignment, config));
  }
  config.Merge(
      RecordFlags(workload, arguments, (resumed ? *resumed : config).Get<RunConfig>().run()));
  config.Merge(AbsoluteMirrorPath(std::string(config.Get<RunConfig>().logging().mirror())));
  for (const auto& [name, declaration] : config.Declarations()) {
    if (!declaration.path() || config.Text(name).empty()) continue;
    TM_RETURN_IF_ERROR(config.Override(name + "=" + ParsePath(config.Text(name)).string()));
  }
  if (workload.adapt && !resumed)
    TM_RETURN_IF_ERROR(AdaptToUsersFiles(workload, arguments, config));
  if (!config.Get<RunConfig>().submission().has_ruleset()) {
    TM_RETURN_IF_ERROR(config.Override("submission.ruleset=" + Rulesets(workload, config).back()));
  }
  TM_RETURN_IF_ERROR(config.Validate());
  if (arguments.purpose.produces_weights || arguments.command == "config") {
    TM_RETURN_IF_ERROR(ScaleScheduleToBatch(arguments.overrides, config));
  }
  if (arguments.command == "probe") {
    config.Merge(BatchOfProbe(config.Get<RunConfig>(), arguments.nproc));
  }
  TM_RETURN_IF_ERROR(CheckConfig(workload, arguments, config));
  const auto weights_only = [](const Config& one) {
    return one.Get<RunConfig>().checkpoint().weights_only();
  };
  if (arguments.resume && (weights_only(config) || (resumed && weights_only(*resumed)))) {
    return BadInput(
        "a run that saves only its weights cannot be resumed, so --resume does not go with "
        "checkpoint.weights_only; a new run may start from those with --weights");
  }
  if (arguments.max_restarts > 0 && weights_only(config)) {
    return BadInput(
        "--max_restarts does not go with checkpoint.weights_only, since such a run cannot be "
        "resumed");
  }
  if (resumed) TM_RETURN_IF_ERROR(CheckUnchanged(*resumed, config, arguments.out));
  return config;
}

}  // namespace trainmark
