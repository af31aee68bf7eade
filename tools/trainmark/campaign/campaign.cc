#include "tools/trainmark/campaign/campaign.h"

#include <algorithm>
#include <chrono>
#include <cstdlib>
#include <optional>
#include <random>
#include <span>
#include <string_view>
#include <utility>

#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/strip.h"
#include "common/base/file_lock.h"
#include "common/base/flags.h"
#include "common/base/process.h"
#include "common/base/secrets.h"
#include "common/base/status.h"
#include "common/base/status_macros.h"
#include "common/base/stop_signals.h"
#include "common/formats/json.h"
#include "common/formats/json_parser.h"
#include "common/formats/run_files.h"
#include "common/formats/workload_description.h"
#include "tools/trainmark/results/comparability.h"
#include "tools/trainmark/results/rules.h"
#include "tools/trainmark/results/run.h"
#include "tools/trainmark/results/series.h"

namespace trainmark::cli {
namespace {

using Words = std::vector<std::string>;

constexpr int kFormatVersion = 1;
constexpr std::chrono::years kNoLimit(100);
constexpr char kContentDigestKey[] = "the digest of the data's contents";
constexpr char kPresetFile[] = "preset.textproto";
constexpr std::string_view kMirrorKey = "logging.mirror=";
constexpr std::string_view kMustFlush =
    "the page cache must be flushed before each run, which takes root on every host and no "
    "--keep_cache; add submission.division=open after --, or --scheduler_flushes if your scheduler "
    "does it";

// Parses the workload's arguments as its `train` command would. The operands of the result are the
// key=value overrides.
absl::StatusOr<Flags> CheckArguments(const WorkloadDescription& workload, const Words& words) {
  std::vector<Flag> known;
  known.reserve(workload.train_flags.size());
  for (const auto& [name, takes] : workload.train_flags) known.push_back({name, takes});
  TM_ASSIGN_OR_RETURN(Flags flags,
                      Flags::Parse(known, words, /*takes_operands=*/true,
                                   "; a configuration key is given without dashes, as key=value"));
  const auto is_override = [](const std::string& word) { return absl::StrContains(word, '='); };
  if (!std::ranges::all_of(flags.operands(), is_override) || flags.Has("seed") ||
      flags.Has("out") || flags.Has("cache_cleared")) {
    return BadInput("the campaign gives the command, --seed, --out and --cache_cleared; drop them");
  }
  return flags;
}

class Campaign {
 public:
  Campaign(Path folder, Json record, WorkloadProgram workload, std::ostream& console)
      : folder_(std::move(folder)),
        record_(std::move(record)),
        program_(std::move(workload.program)),
        description_(std::move(workload.description)),
        console_(console) {}

  // Prepares the data, and checks that new runs would satisfy their division's rules and match the
  // campaign's earlier runs.
  absl::Status Check(std::span<const OfficialBenchmark> benchmarks) {
    if (const std::optional<Path> run = RunOfFirstRelease()) {
      TM_ASSIGN_OR_RETURN(const std::string preset,
                          OutputOf({{program_, "config", "--resume", "--out=" + run->string()}}));
      TM_RETURN_IF_ERROR(WriteFileAtomically(folder_ / kPresetFile, preset));
    }
    TM_ASSIGN_OR_RETURN(const Flags arguments, CheckArguments(description_, words()));
    TM_ASSIGN_OR_RETURN(const std::string config, QueryWorkload("config"));
    if (!record_.at("launcher").empty() && arguments.Has("data")) {
      TM_RETURN_IF_ERROR(PrepareThroughLauncher(arguments));
    }
    TM_ASSIGN_OR_RETURN(const std::string answer, QueryWorkload("plan"));
    const Json plan = Json::parse(answer);
    closed_ = plan.at("division") == "closed";
    if (closed_) TM_RETURN_IF_ERROR(CheckClosed(plan));
    TM_RETURN_IF_ERROR(CheckUnchanged(arguments, config, plan));
    const std::string name = plan.value("benchmark", "");
    if (record_.at("runs") == 0)
      record_["runs"] = RunsRequired(name, FindOfficial(benchmarks, name));
    console_ << absl::StrFormat(
        "%d runs of %s, in the %s division%s\n", runs(), plan.value("benchmark", ""),
        plan.value("division", ""),
        plan.at("unscored_because").empty() ? "" : "; they are not eligible");
    if (const Words launcher = LauncherWithoutSecrets(); !launcher.empty()) {
      console_ << "through " << absl::StrJoin(launcher, " ") << "\n";
    }
    return absl::OkStatus();
  }

  absl::Status RunAll() {
    TM_RETURN_IF_ERROR(Save());
    for (int number = 1; number <= runs(); ++number) {
      const Path run = FolderOf(number);
      // A run folder that the record does not list means that the campaign itself was killed.
      if (Exists(run) && !record_["ended"].contains(run.filename().string())) {
        TM_RETURN_IF_ERROR(HasEnded(run) ? RecordEndedRun(run) : SetAside(run));
      }
      if (!Exists(run)) TM_RETURN_IF_ERROR(Attempt(number));
    }
    return absl::OkStatus();
  }

 private:
  // The first release had different presets and defaults, so a campaign that it began continues
  // with the configuration of one of its ended runs. Returns that run's folder, or nullopt for any
  // other campaign.
  std::optional<Path> RunOfFirstRelease() const {
    if (!record_.contains("fixed") || record_["fixed"].contains(kContentDigestKey))
      return std::nullopt;
    for (const auto& ended : record_.at("ended").items()) {
      if (Exists(folder_ / ended.key() / kConfigFile)) return folder_ / ended.key();
    }
    return std::nullopt;
  }

  Words words() const {
    Words words = record_.at("arguments");
    if (record_.contains("cache"))
      words.insert(words.begin(), "--cache=" + record_.at("cache").get<std::string>());
    if (RunOfFirstRelease()) words.push_back("--preset=" + (folder_ / kPresetFile).string());
    return words;
  }

  int runs() const { return record_.at("runs"); }
  Path FolderOf(int number) const { return folder_ / absl::StrCat("run-", number); }

  absl::Status CheckClosed(const Json& plan) const {
    Words faults = plan.at("unscored_because");
    const Command may_drop = ViaLauncher({"/bin/sh", "-c", "test -w /proc/sys/vm/drop_caches"});
    if (!record_.value("scheduler_flushes", false) &&
        (record_.value("keep_cache", false) || !OutputOf(may_drop).ok())) {
      faults.emplace_back(kMustFlush);
    }
    if (faults.empty()) return absl::OkStatus();
    return BadInput("the closed division of ruleset %s does not allow these runs:\n  %s",
                    plan.value("ruleset", ""), absl::StrJoin(faults, "\n  "));
  }

  absl::Status CheckUnchanged(const Flags& arguments, const std::string& config, const Json& plan) {
    Json fixed = ListSettings(WithoutCredentials(config));
    // The seed differs from run to run, and not every release recorded the other two keys.
    for (const char* key : {"run.seed", "fast_paths.qualified", "fast_paths.timeout_seconds"})
      fixed.erase(key);
    int64_t max_steps = 0;  // The workload has already validated the flag, if it was given.
    fixed["--max_steps"] =
        absl::SimpleAtoi(arguments.Text("max_steps"), &max_steps) ? max_steps : 0;
    fixed["the data's digest"] = plan.at("data_sha256");
    Json before = record_.value("fixed", Json::object());
    if (RunOfFirstRelease()) {
      // Ignore keys that were added after the first release, unless the arguments set them: they
      // have the values that the first release used.
      const Json all = fixed;
      for (const auto& setting : all.items()) {
        const auto sets = [&](const std::string& word) {
          return word.starts_with(setting.key() + "=");
        };
        if (!before.contains(setting.key()) && std::ranges::none_of(arguments.operands(), sets))
          fixed.erase(setting.key());
      }
      for (Json* settings : {&fixed, &before}) {
        for (const char* key : {"run.preset", "logging.mirror"}) settings->erase(key);
      }
    } else {
      fixed[kContentDigestKey] = plan.at("content_sha256");
      if (!before.contains(kContentDigestKey)) before = fixed;
    }
    if (const auto changes = Differences(before, fixed); !changes.empty()) {
      return BadInput("%s was %s when the campaign in %s began, and is now %s", changes[0].name,
                      changes[0].a, folder_.string(), changes[0].b);
    }
    record_["fixed"] = fixed;
    return absl::OkStatus();
  }

  // Returns whether the page cache has been flushed, or will be when the run is launched.
  absl::StatusOr<bool> FlushPageCache() const {
    if (record_.value("scheduler_flushes", false)) return true;
    const Command drop = ViaLauncher({"/bin/sh", "-c", "sync && echo 3 >/proc/sys/vm/drop_caches"});
    const bool dropped = !record_.value("keep_cache", false) && OutputOf(drop).ok();
    TM_RETURN_IF_ERROR(CheckNotInterrupted());
    if (closed_ && !dropped) return BadInput("%s", kMustFlush);
    return dropped;
  }

  // Writes campaign.json without credentials, because the folder is shared along with its results.
  absl::Status Save() const {
    Json record = record_;
    for (Json& word : record["arguments"]) {
      const std::string given = word;
      if (given.starts_with(kMirrorKey))
        word = absl::StrCat(kMirrorKey, HideRemoteSecrets(given.substr(kMirrorKey.size())));
    }
    record["launcher"] = LauncherWithoutSecrets();
    return WriteFileAtomically(folder_ / kCampaignFile, ToText(record, 2) + "\n");
  }

  Words LauncherWithoutSecrets() const {
    Words launcher = record_.at("launcher");
    for (std::string& word : launcher) word = HideArgumentSecrets(word);
    return launcher;
  }

  Command ViaLauncher(const Words& command) const {
    return Command{.words = record_.at("launcher"), .forward_stop_signals = true}.With(command);
  }

  static absl::StatusOr<std::string> OutputOf(const Command& command) {
    TM_ASSIGN_OR_RETURN(const ProcessResult ending, RunProcess(command, kNoLimit));
    TM_RETURN_IF_ERROR(CheckNotInterrupted());
    if (ending.failure.empty()) return ending.output;
    return BadInput("%s", ErrorMessageOf(ending));
  }

  static std::string ErrorMessageOf(const ProcessResult& ending) {
    const size_t start = ending.errors.find("error: ");
    if (start == std::string::npos)
      return absl::StrCat(ending.failure, ": ", LastOutputLine(ending));
    return std::string(absl::StripAsciiWhitespace(ending.errors.substr(start + 7)));
  }

  // Runs one of the workload's commands on this machine and returns its output. With a launcher it
  // runs on the CPU, since this machine may lack the devices that the runs will have.
  absl::StatusOr<std::string> QueryWorkload(const std::string& command) const {
    Command asking =
        Command{.words = {program_, command}, .forward_stop_signals = true}.With(words());
    if (!record_.at("launcher").empty()) asking.words.emplace_back("--device=cpu");
    return OutputOf(asking);
  }

  absl::Status PrepareThroughLauncher(const Flags& arguments) const {
    Words command = {program_, "prepare"};
    for (const char* name : {"data", "cache"}) {
      if (arguments.Has(name))
        command.push_back(absl::StrCat("--", name, "=", arguments.PathOf(name).string()));
    }
    if (arguments.Has("preset")) command.push_back("--preset=" + arguments.Text("preset"));
    return OutputOf(ViaLauncher(command).With(arguments.operands())).status();
  }

  uint32_t NewSeed() {
    Json& seeds = record_["seeds"];
    uint32_t seed = 0;
    do {
      seed = std::random_device()();
    } while (std::ranges::find(seeds, Json(seed)) != seeds.end());
    seeds.push_back(seed);
    return seed;
  }

  absl::Status Attempt(int number) {
    const Path run = FolderOf(number);
    record_["ended"].erase(run.filename().string());
    TM_ASSIGN_OR_RETURN(const bool dropped, FlushPageCache());
    const uint32_t seed = NewSeed();
    TM_RETURN_IF_ERROR(Save());
    TM_RETURN_IF_ERROR(CreateFolder(run));
    console_ << absl::StrFormat("run %d of %d: seed %d, page cache %s, output in %s\n", number,
                                runs(), seed,
                                record_.value("scheduler_flushes", false) ? "left to the scheduler"
                                : dropped                                 ? "dropped"
                                                                          : "not dropped",
                                (run / "output.txt").string())
             << std::flush;
    Command train = ViaLauncher({program_, absl::StrCat("--seed=", seed), "--out=" + run.string()});
    const Json ended = record_["ended"];  // A copy, since the loop adds a key to the record.
    for (const auto& other : ended.items()) KeepFastPathsOf(folder_ / other.key());
    train = train.With(record_.value("fast_paths", Words()));
    if (dropped) train.words.emplace_back("--cache_cleared");
    // A campaign never resumes a run, so checkpoints would only cost time and space.
    const auto about_checkpoints = [](const std::string& word) {
      return word.starts_with("checkpoint.");
    };
    if (std::ranges::none_of(words(), about_checkpoints))
      train.words.emplace_back("checkpoint.weights_only=true");
    TM_ASSIGN_OR_RETURN(const ProcessResult ending, RunProcess(train.With(words()), kNoLimit, run));
    const bool interrupted = CaughtStopSignal() != 0 || StatusOf(run) == "interrupted" ||
                             ending.exit_code == ExitCode::kInterrupted;
    const absl::StatusOr<Run> read = Run::Read(run);
    const bool began = read.ok() && read->start_ms > 0;
    if (HasEnded(run) || (began && !interrupted)) {
      if (!ending.failure.empty()) console_ << "  it failed: " << ErrorMessageOf(ending) << "\n";
      return RecordEndedRun(run);
    }
    TM_RETURN_IF_ERROR(SetAside(run));
    if (interrupted) return absl::CancelledError("interrupted; the same command goes on");
    return absl::UnavailableError("the run did not start: " + ErrorMessageOf(ending));
  }

  static std::string StatusOf(const Path& run) {
    return ReadRecord(run / kSummaryFile).value_or(Json::object()).value("status", "");
  }

  static bool HasEnded(const Path& run) {
    return !StatusOf(run).empty() && StatusOf(run) != "interrupted";
  }

  // The first GPU run to end fixes the set of fast paths for all later runs.
  void KeepFastPathsOf(const Path& run) {
    Json summary = ReadRecord(run / kSummaryFile).value_or(Json::object());
    const bool on_gpus = summary["device"] == "cuda" || summary.contains("qualification");
    if (record_.contains("fast_paths") || !on_gpus || !summary["fast_paths"].is_array()) return;
    const Json& cards = summary.contains("qualification") ? summary["qualification"]["cards"]
                                                          : summary["device_name"];
    record_["fast_paths"] =
        Words{"fast_paths.qualified_on=" + cards.get<std::string>(),
              "fast_paths.qualified=" + absl::StrJoin(summary["fast_paths"].get<Words>(), ",")};
  }

  absl::Status RecordEndedRun(const Path& run) {
    record_["ended"][run.filename().string()] = HasEnded(run) ? StatusOf(run) : "died";
    return Save();
  }

  absl::Status SetAside(const Path& run) const {
    const Path kept =
        folder_ / kSetAsideFolder /
        absl::StrCat(run.filename().string(), "-attempt-", record_.at("seeds").size());
    console_ << "  it does not count, and is kept as " << kept.string() << "\n";
    TM_RETURN_IF_ERROR(CreateFolder(kept.parent_path()));
    return Rename(run, kept);
  }

  Path folder_;
  Json record_;
  Path program_;
  WorkloadDescription description_;
  std::ostream& console_;
  bool closed_ = false;
};

absl::StatusOr<Json> RecordOf(const CampaignRequest& request) {
  TM_ASSIGN_OR_RETURN(Json record, ReadRecord(request.folder / kCampaignFile));
  if (record.empty()) {
    if (const auto entries = ListFolder(request.folder); entries.ok() && !entries->empty()) {
      return BadInput("%s holds something else than a campaign", request.folder.string());
    }
    if (request.workload.empty()) return BadInput("a new campaign needs --workload");
    record = {{"format_version", kFormatVersion},
              {"launcher", Words()},
              {"runs", 0},
              {"ended", Json::object()},
              {"seeds", Json::array()}};
  }
  if (!request.workload.empty()) record["workload"] = request.workload;
  if (!request.cache.empty()) record["cache"] = request.cache.string();
  if (!request.arguments.empty() || !record.contains("arguments")) {
    record["arguments"] = request.arguments;
    record["working_folder"] = std::filesystem::current_path().string();
  }
  // If no run has ended yet, the first command may have been a mistake. Naming the workload again
  // then also resets the options that the new command leaves out.
  const bool restated = !request.workload.empty() && record.at("ended").empty();
  if (!request.launcher.empty() || restated) record["launcher"] = request.launcher;
  if (request.keeps_page_cache || restated) record["keep_cache"] = request.keeps_page_cache;
  if (request.scheduler_flushes || restated)
    record["scheduler_flushes"] = request.scheduler_flushes;
  if (absl::StrContains(ToText(record.at("launcher")), kHidden)) {
    return BadInput("the launcher's credentials are never stored, so give --launcher again");
  }
  if (request.runs > 0) record["runs"] = request.runs;
  return record;
}

}  // namespace

absl::Status RunCampaign(const CampaignRequest& request, const Installation& installation,
                         std::ostream& console) {
  TM_ASSIGN_OR_RETURN(Json record, RecordOf(request));
  const std::string given = record.at("workload");
  const absl::StatusOr<WorkloadProgram> workload = installation.FindWorkload(given);
  TM_RETURN_IF_ERROR(At("--workload", workload.status()));
  // The campaign may be continued from another folder.
  if (absl::StrContains(given, '/')) record["workload"] = workload->program.string();
  // Relative paths in the arguments must resolve against the recorded working folder, but under
  // `bazel run` this variable would make the workload change to another.
  unsetenv("BUILD_WORKING_DIRECTORY");
  const std::string working_folder = record.at("working_folder");
  if (!IsFolder(working_folder)) {
    return BadInput("%s began in %s, which is gone; give its arguments again, after --",
                    request.folder.string(), working_folder);
  }
  std::filesystem::current_path(working_folder);
  CatchStopSignals();
  Campaign campaign(request.folder, record, *workload, console);
  TM_RETURN_IF_ERROR(campaign.Check(installation.benchmarks()));
  TM_RETURN_IF_ERROR(CreateFolder(request.folder));
  TM_ASSIGN_OR_RETURN(const auto lock, FileLock::Try(request.folder / ".lock"));
  if (!lock) return BadInput("another campaign is running in %s", request.folder.string());
  return campaign.RunAll();
}

}  // namespace trainmark::cli
