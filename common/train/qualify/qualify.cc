#include "common/train/qualify/qualify.h"

#include <algorithm>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "common/base/file_lock.h"
#include "common/base/machine.h"
#include "common/base/status.h"
#include "common/base/status_macros.h"
#include "common/device/device.h"
#include "common/device/fast_path.h"
#include "common/device/graph.h"
#include "common/distributed/collectives/agreement.h"
#include "common/distributed/collectives/gather_json.h"
#include "common/distributed/collectives/keep_alive.h"
#include "common/distributed/launch/rendezvous.h"
#include "common/train/qualify/cache_key.h"
#include "common/train/qualify/consensus.h"
#include "common/train/qualify/search.h"
#include "common/train/qualify/trial_process.h"
#include "common/train/qualify/verdict_cache.h"
#include "common/train/run/saved_config.h"

namespace trainmark::qualify {
namespace {

bool Has(const PathNames& paths, std::string_view path) {
  return std::ranges::count(paths, path) > 0;
}

bool TakesSteps(const Request& request) {
  const bool input_only =
      request.arguments.command == "bench" && request.config.Get<RunConfig>().bench().input_only();
  return request.arguments.purpose.computes_gradients && !input_only;
}

class Qualifier {
 public:
  Qualifier(const Request& request, torch::Device device, Communicator& communicator,
            Journal& journal)
      : request_(request),
        run_(request.config.Get<RunConfig>()),
        device_(device),
        communicator_(communicator),
        journal_(journal),
        card_(IdentityOfCard(device, communicator.rendezvous().local.rank)) {}

  // Collective. Returns the fields of the summary's `qualification`. `paths` lists the qualified
  // paths.
  absl::StatusOr<Json> Run() {
    const TrialSpec spec = MakeSpec();
    TM_ASSIGN_OR_RETURN(Verdict own, GetVerdict(spec));
    TM_RETURN_IF_ERROR(ShareFaults(spec, own));
    return AgreeAndSummarize(std::move(own));
  }

  // Like Run, for a resumed run whose `paths` qualified earlier. The number of ranks may have
  // changed since then, so the graph may need another trial.
  absl::StatusOr<Json> RunForResume(const PathNames& paths) {
    TM_ASSIGN_OR_RETURN(Json summary, AgreeAndSummarize({paths, {}, MakeSpec().samples}));
    if (summary["rejected"].empty()) summary["source"] = "configuration";
    return summary;
  }

 private:
  // Combines the ranks' verdicts, and returns the summary's fields. The graph gets a further trial
  // if the real step differs from the step that was tried: if it has collectives, or a larger batch
  // or model that must fit in memory.
  absl::StatusOr<Json> AgreeAndSummarize(Verdict own) {
    TrialSpec spec = MakeSpec();
    // The user may have turned off one of the paths that a resumed run had qualified.
    const PathNames alone = Agree(own).passed;
    std::erase_if(spec.paths, [&](const std::string& path) { return !Has(alone, path); });
    const auto& shrink = request_.definition.measurement.shrink_for_trial;
    const bool was_smaller =
        own.samples < spec.samples || (shrink && !shrink(request_.config).empty());
    if (Has(spec.paths, kGraph.name()) && (spec.ranks > 1 || was_smaller)) {
      spec.only_graph = true;
      TM_ASSIGN_OR_RETURN(const Verdict joint, GetVerdict(spec));
      if (!Has(joint.passed, kGraph.name())) std::erase(own.passed, kGraph.name());
      own.rejected.insert(own.rejected.end(), joint.rejected.begin(), joint.rejected.end());
    }

    const Consensus consensus = Agree(own);
    for (const std::string& line : consensus.Describe()) journal_.Say(line);
    const double seconds = (NowMilliseconds() - start_ms_) / 1000.0;
    if (ran_trials_) journal_.Say(absl::StrFormat("qualifying took %.0f s", seconds));
    if (!consensus.rejections.empty() && !verdict_file_.empty()) {
      journal_.Say(absl::StrCat("to qualify again, delete ", verdict_file_.parent_path().string(),
                                ", and give a resumed run fast_paths.qualified_on= too"));
    }
    return Json{{"source", ran_trials_ ? "trials" : "cache"},
                {"paths", consensus.passed},
                {"rejected", consensus.RejectedAsJson()},
                {"samples", own.samples},
                {"seconds", seconds}};
  }

  // A trial that only evaluates cannot find every fault that a training trial can. So training
  // trials record their faults for this card, and evaluation trials also reject the paths in the
  // latest such record.
  absl::Status ShareFaults(const TrialSpec& spec, Verdict& own) const {
    TM_ASSIGN_OR_RETURN(const Json key, KeyOfCardAndBuild(request_, device_, card_));
    const CachedVerdict faults(request_.arguments.cache, key);
    if (spec.trains) {
      const bool should_write = ran_trials_ && (!own.rejected.empty() || faults.Read());
      if (should_write) faults.Write(own).IgnoreError();
      return absl::OkStatus();
    }
    const Verdict of_training = faults.Read().value_or(Verdict());
    for (const Rejection& rejection : of_training.rejected) {
      if (rejection.cause == "slower" || std::erase(own.passed, rejection.path) == 0) continue;
      own.rejected.push_back(
          {rejection.path, rejection.cause, "in training, " + rejection.evidence});
    }
    return absl::OkStatus();
  }

  // Every card is tried as rank 0, so that its verdict holds whichever rank the card is given.
  TrialSpec MakeSpec() const {
    const Rendezvous& rendezvous = communicator_.rendezvous();
    TrialSpec spec = {.device = device_.str(),
                      .trains = TakesSteps(request_),
                      .ranks = rendezvous.shard.world_size,
                      .ranks_on_host = rendezvous.local.world_size,
                      .ranks_on_cores = rendezvous.ranks_on_cores,
                      .own_address = rendezvous.address,
                      .loopback = rendezvous.loopback};
    spec.samples = spec.trains ? run_.global_batch_size() / spec.ranks / run_.accumulation_steps()
                               : run_.evaluation().samples_per_rank();
    // The trial gets none of the run's file paths, so its model is initialized from the seed.
    Config config = request_.config;
    for (const char* key : {"fast_paths.on=", "fast_paths.qualified="})
      config.Override(key).IgnoreError();
    spec.config = ConfigTextForWeights(config);

    // Paths in fast_paths.on or fast_paths.off are not tried. The graph captures the other paths,
    // so it is tried last.
    const bool can_capture = spec.trains && !(device_.is_cuda() && run_.distributed().backend() ==
                                                                       DistributedConfig::gloo);
    for (const FastPath* path : AllFastPaths()) {
      const bool decided = std::ranges::count(run_.fast_paths().on(), path->name()) > 0 ||
                           std::ranges::count(run_.fast_paths().off(), path->name()) > 0;
      if (decided || !path->ExistsOn(torch::kCUDA) || (path == &kGraph && !can_capture)) continue;
      spec.paths.emplace_back(path->name());
    }
    std::ranges::stable_partition(spec.paths,
                                  [](const std::string& path) { return path != kGraph.name(); });
    return spec;
  }

  // Collective. This rank's verdict, from the cache or else from trials.
  absl::StatusOr<Verdict> GetVerdict(TrialSpec spec) {
    TM_ASSIGN_OR_RETURN(const Json key, CacheKey(request_, spec, card_));
    const CachedVerdict cached(request_.arguments.cache, key);
    std::optional<Verdict> verdict = ReadUsableVerdict(cached);
    if (verdict) verdict_file_ = cached.file();
    if (communicator_.Max({!verdict})[0] == 0) return *verdict;

    if (!std::exchange(ran_trials_, true)) {
      TM_RETURN_IF_ERROR(AllOk(CheckFilesExist(), communicator_));
      journal_.Say("qualifying the fast paths, which is done once for each card, build and model");
      side_ = communicator_.ForAnotherThread("qualifying");
    }
    std::optional<ServedStore> store;
    if (spec.only_graph && spec.ranks > 1) TM_RETURN_IF_ERROR(StartTrialStore(spec, store));
    TM_RETURN_IF_ERROR(RunWithKeepAlive(*side_, [&]() -> absl::Status {
      const Activity::Span span(communicator_.activity(), "qualifying", Activity::kOpenEnded);
      if (spec.only_graph) {
        TM_ASSIGN_OR_RETURN(verdict, TryGraph(spec, cached));
      } else if (!verdict) {
        TM_ASSIGN_OR_RETURN(verdict, TryAlone(spec, cached));
      }
      return absl::OkStatus();
    }));
    return *verdict;
  }

  // Returns the cached verdict, if there is one. `probe` judges a card as it is now, so it ignores
  // a verdict that rejected a path.
  std::optional<Verdict> ReadUsableVerdict(const CachedVerdict& cached) const {
    std::optional<Verdict> verdict = cached.Read();
    if (verdict && !verdict->rejected.empty() && request_.arguments.command == "probe")
      verdict.reset();
    return verdict;
  }

  // A mistyped path should be reported before the trials, which take long.
  absl::Status CheckFilesExist() const {
    for (const Path path : {run_.run().data(), request_.arguments.weights.string()}) {
      if (!path.empty() && !Exists(path)) return BadInput("%s does not exist", path.string());
    }
    return absl::OkStatus();
  }

  absl::StatusOr<Verdict> TryAlone(const TrialSpec& spec, const CachedVerdict& cached) {
    TM_ASSIGN_OR_RETURN(const std::unique_ptr<FileLock> lock, cached.LockCard(card_, journal_));
    if (std::optional<Verdict> meanwhile = ReadUsableVerdict(cached)) return *meanwhile;
    TM_ASSIGN_OR_RETURN(
        Verdict verdict,
        Search(spec.paths, spec.samples,
               [&, first = true](const PathNames& paths, int64_t samples) mutable {
                 if (!std::exchange(first, false)) {
                   journal_.Say(absl::StrFormat(
                       "trying again, on %d samples, with %s", samples,
                       paths.empty() ? "no fast path" : absl::StrJoin(paths, ", ")));
                 }
                 TrialSpec one = spec;
                 one.paths = paths;
                 one.samples = samples;
                 return RunTrialProcess(one, Limits(), journal_);
               }));
    SaveVerdict(verdict, cached);
    return verdict;
  }

  // Collective. Starts a store on rank 0, at which the ranks' child processes connect to each
  // other.
  absl::Status StartTrialStore(TrialSpec& spec, std::optional<ServedStore>& store) {
    const auto serve = [&]() -> absl::StatusOr<std::string> {
      TM_ASSIGN_OR_RETURN(store, ServeStore(spec.own_address));
      return spec.own_address;
    };
    TM_ASSIGN_OR_RETURN(spec.store_address,
                        communicator_.ShareFromLeader(communicator_.is_leader() ? serve() : ""));
    spec.store_port = communicator_.Max({store ? store->port : 0})[0];
    spec.rank = communicator_.shard().rank;
    return absl::OkStatus();
  }

  absl::StatusOr<Verdict> TryGraph(const TrialSpec& spec, const CachedVerdict& cached) {
    TM_ASSIGN_OR_RETURN(const TrialResult result, RunTrialProcess(spec, Limits(), journal_));
    Verdict verdict = {spec.paths, result.rejected, spec.samples};
    if (!Has(result.passed, kGraph.name())) std::erase(verdict.passed, kGraph.name());
    if (const std::optional<Rejection>& failure = result.failure) {
      verdict.rejected.push_back(
          {kGraph.name(), failure->cause,
           absl::StrCat(spec.ranks > 1 ? "with the other ranks: " : "at the whole batch: ",
                        failure->evidence)});
      // A failure before the graph was captured may not recur in the next job, so it is not cached.
      if (failure->path.empty()) return verdict;
    }
    SaveVerdict(verdict, cached);
    return verdict;
  }

  void SaveVerdict(const Verdict& verdict, const CachedVerdict& cached) {
    // If the steps fail even without fast paths, the verdict says nothing lasting about any path.
    if (std::ranges::count(verdict.rejected, kReferences, &Rejection::path) > 0) return;
    if (const absl::Status status = cached.Write(verdict); !status.ok()) {
      journal_.Say(absl::StrCat("warning: the next run will qualify again: ", status.message()));
    } else {
      verdict_file_ = cached.file();
    }
  }

  // Collective.
  Consensus Agree(const Verdict& own) const {
    return Consensus(GatherJson(own, communicator_).get<std::vector<Verdict>>());
  }

  TimeLimits Limits() const {
    // Building a model may take longer than a short collective timeout, so allow at least 10
    // minutes.
    return {run_.fast_paths().timeout_seconds(),
            std::max(run_.distributed().timeout_seconds(), 600.0)};
  }

  const Request& request_;
  const RunConfig run_;
  const torch::Device device_;
  Communicator& communicator_;
  Journal& journal_;
  const std::string card_;
  const int64_t start_ms_ = NowMilliseconds();
  std::unique_ptr<Communicator> side_;
  bool ran_trials_ = false;  // Whether any rank ran a trial.
  Path verdict_file_;
};

}  // namespace

absl::StatusOr<Json> QualifyFastPaths(const Request& request, torch::Device device,
                                      Communicator& communicator, Journal& journal,
                                      Config& config) {
  const auto run = request.config.Get<RunConfig>();
  const FastPathsConfig& given = run.fast_paths();
  const std::string& command = request.arguments.command;
  if (run.kernels() != RunConfig::auto_ || !(device.is_cuda() || given.emulate_gpu()) ||
      command == "prepare" || command == "plan") {
    return Json();
  }

  const std::vector<std::string> names = communicator.Gather(DeviceName(device));
  const std::string cards = absl::StrJoin(std::set(names.begin(), names.end()), ", ");
  Json summary = {{"cards", cards}};
  const bool is_fixed = given.qualified_on() == cards;
  if (is_fixed && !request.arguments.resume) {
    summary.update(
        {{"source", "configuration"}, {"paths", given.qualified()}, {"rejected", Json::array()}});
    return summary;
  }
  if (!is_fixed && given.has_qualified_on()) {
    journal.Say(absl::StrFormat("note: the fast paths were qualified on %s, and these cards are %s",
                                given.qualified_on(), cards));
  }
  Qualifier qualifier(request, device, communicator, journal);
  const PathNames kept(given.qualified().begin(), given.qualified().end());
  TM_ASSIGN_OR_RETURN(const Json found, is_fixed ? qualifier.RunForResume(kept) : qualifier.Run());
  summary.update(found);
  // If the trials could not run at all, for example on a busy card, qualified_on stays unset so
  // that a resumed run qualifies again.
  const bool could_run = std::ranges::none_of(
      found["rejected"], [](const Json& rejection) { return rejection["path"] == kReferences; });
  TM_RETURN_IF_ERROR(SetQualifiedFastPaths(could_run ? cards : "", found["paths"], config));
  return summary;
}

}  // namespace trainmark::qualify
