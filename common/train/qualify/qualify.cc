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
#include "common/distributed/agreement.h"
#include "common/distributed/gather_json.h"
#include "common/distributed/patience.h"
#include "common/distributed/rendezvous.h"
#include "common/train/qualify/cache_key.h"
#include "common/train/qualify/consensus.h"
#include "common/train/qualify/search.h"
#include "common/train/qualify/trial_process.h"
#include "common/train/qualify/verdict_cache.h"
#include "common/train/saved_config.h"

namespace trainmark::qualify {
namespace {

bool Has(const Names& paths, std::string_view path) { return std::ranges::count(paths, path) > 0; }

bool TakesSteps(const Request& request) {
  const Arguments& arguments = request.arguments;
  return arguments.command == "train" || arguments.command == "probe" ||
         (arguments.command == "bench" && !arguments.inference &&
          !request.config.Get<RunConfig>().bench().input_only());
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
        card_(IdentityOfCard(device, communicator.meeting().local.rank)) {}

  // Collective. Returns the summary's fields, of which `paths` is the set.
  absl::StatusOr<Json> Run() {
    const TrialOrders orders = Orders();
    TM_ASSIGN_OR_RETURN(Verdict own, Obtain(orders));
    TM_RETURN_IF_ERROR(ShareFaults(orders, own));
    return Conclude(std::move(own));
  }

  // The same for a resumed run, whose ranks may be others than those that its set qualified on.
  absl::StatusOr<Json> Keep(const Names& paths) {
    TM_ASSIGN_OR_RETURN(Json summary, Conclude({paths, {}, Orders().samples}));
    if (summary["rejected"].empty()) summary["source"] = "configuration";
    return summary;
  }

 private:
  // A graph that holds collectives is another matter than one that does not, and so is one that
  // must fit in memory with a larger batch.
  absl::StatusOr<Json> Conclude(Verdict own) {
    TrialOrders orders = Orders();
    // The user may have turned off a path of a set that is kept.
    const Names alone = Agree(own).passed;
    std::erase_if(orders.paths, [&](const std::string& path) { return !Has(alone, path); });
    if (Has(orders.paths, kGraph.name()) && (orders.ranks > 1 || own.samples < orders.samples)) {
      orders.only_graph = true;
      TM_ASSIGN_OR_RETURN(const Verdict joint, Obtain(orders));
      if (!Has(joint.passed, kGraph.name())) std::erase(own.passed, kGraph.name());
      own.rejected.insert(own.rejected.end(), joint.rejected.begin(), joint.rejected.end());
    }

    const Consensus consensus = Agree(own);
    for (const std::string& line : consensus.Describe()) journal_.Say(line);
    const double seconds = (NowMilliseconds() - start_ms_) / 1000.0;
    if (ran_trials_) journal_.Say(absl::StrFormat("qualifying took %.0f s", seconds));
    if (!consensus.objections.empty() && !record_.empty()) {
      journal_.Say(absl::StrCat("to qualify again, delete ", record_.parent_path().string(),
                                ", and give a resumed run fast_paths.qualified_on= too"));
    }
    return Json{{"source", ran_trials_ ? "trials" : "cache"},
                {"paths", consensus.passed},
                {"rejected", consensus.RejectedAsJson()},
                {"samples", own.samples},
                {"seconds", seconds}};
  }

  // Without training steps, a trial cannot see all that they can. So it also heeds the faults that
  // the latest of those have found on this card.
  absl::Status ShareFaults(const TrialOrders& orders, Verdict& own) const {
    TM_ASSIGN_OR_RETURN(const Json key, KeyOfCardAndBuild(request_, device_, card_));
    const CachedVerdict faults(request_.arguments.cache, key);
    if (orders.trains) {
      const bool has_news = ran_trials_ && (!own.rejected.empty() || faults.Read());
      if (has_news) faults.Write(own).IgnoreError();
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

  // Every card takes the part of rank 0, so that a verdict holds wherever the card is placed.
  TrialOrders Orders() const {
    const Meeting& meeting = communicator_.meeting();
    TrialOrders orders = {.device = device_.str(),
                          .trains = TakesSteps(request_),
                          .ranks = meeting.shard.world_size,
                          .ranks_on_host = meeting.local.world_size,
                          .ranks_on_cores = meeting.ranks_on_cores,
                          .own_address = meeting.address,
                          .loopback = meeting.loopback};
    orders.samples = orders.trains
                         ? run_.global_batch_size() / orders.ranks / run_.accumulation_steps()
                         : run_.evaluation().samples_per_rank();
    // Without the run's files, the model starts from its seed.
    Config config = request_.config;
    for (const char* key : {"fast_paths.on=", "fast_paths.qualified="})
      config.Override(key).IgnoreError();
    orders.config = ConfigTextForWeights(config);

    // What the user has decided is not tried. The graph holds all the others, so it comes last.
    const bool can_capture = orders.trains && !(device_.is_cuda() && run_.distributed().backend() ==
                                                                         DistributedConfig::gloo);
    for (const FastPath* path : AllFastPaths()) {
      const bool decided = std::ranges::count(run_.fast_paths().on(), path->name()) > 0 ||
                           std::ranges::count(run_.fast_paths().off(), path->name()) > 0;
      if (decided || !path->ExistsOn(torch::kCUDA) || (path == &kGraph && !can_capture)) continue;
      orders.paths.emplace_back(path->name());
    }
    std::ranges::stable_partition(orders.paths,
                                  [](const std::string& path) { return path != kGraph.name(); });
    return orders;
  }

  // Collective. This rank's verdict, from the cache or else from trials.
  absl::StatusOr<Verdict> Obtain(TrialOrders orders) {
    TM_ASSIGN_OR_RETURN(const Json key, CacheKey(request_, orders, card_));
    const CachedVerdict cached(request_.arguments.cache, key);
    std::optional<Verdict> verdict = Trusted(cached);
    if (verdict) record_ = cached.file();
    if (communicator_.Max({!verdict})[0] == 0) return *verdict;

    if (!std::exchange(ran_trials_, true)) {
      TM_RETURN_IF_ERROR(AllOk(CheckFilesExist(), communicator_));
      journal_.Say("qualifying the fast paths, which is done once for each card, build and model");
      side_ = communicator_.ForAnotherThread("qualifying");
    }
    std::optional<ServedStore> store;
    if (orders.only_graph && orders.ranks > 1) TM_RETURN_IF_ERROR(ArrangeMeeting(orders, store));
    TM_RETURN_IF_ERROR(Patiently(*side_, [&]() -> absl::Status {
      const Activity::Span span(communicator_.activity(), "qualifying", Activity::kOpenEnded);
      if (orders.only_graph) {
        TM_ASSIGN_OR_RETURN(verdict, TryGraph(orders, cached));
      } else if (!verdict) {
        TM_ASSIGN_OR_RETURN(verdict, TryAlone(orders, cached));
      }
      return absl::OkStatus();
    }));
    return *verdict;
  }

  // Acceptance judges a card as it is now, so it tries again what has once failed.
  std::optional<Verdict> Trusted(const CachedVerdict& cached) const {
    std::optional<Verdict> verdict = cached.Read();
    if (verdict && !verdict->rejected.empty() && request_.arguments.command == "probe")
      verdict.reset();
    return verdict;
  }

  // A slip of the hand should not wait for the trials.
  absl::Status CheckFilesExist() const {
    for (const Path path : {run_.run().data(), request_.arguments.weights.string()}) {
      if (!path.empty() && !Exists(path)) return BadInput("%s does not exist", path.string());
    }
    return absl::OkStatus();
  }

  absl::StatusOr<Verdict> TryAlone(const TrialOrders& orders, const CachedVerdict& cached) {
    TM_ASSIGN_OR_RETURN(const std::unique_ptr<FileLock> turn, cached.AwaitTurn(card_, journal_));
    if (std::optional<Verdict> meanwhile = Trusted(cached)) return *meanwhile;
    TM_ASSIGN_OR_RETURN(
        Verdict verdict,
        Search(orders.paths, orders.samples,
               [&, first = true](const Names& paths, int64_t samples) mutable {
                 if (!std::exchange(first, false)) {
                   journal_.Say(absl::StrFormat(
                       "trying again, on %d samples, with %s", samples,
                       paths.empty() ? "no fast path" : absl::StrJoin(paths, ", ")));
                 }
                 TrialOrders one = orders;
                 one.paths = paths;
                 one.samples = samples;
                 return RunTrialProcess(one, Limits(), journal_);
               }));
    Remember(verdict, cached);
    return verdict;
  }

  // Collective.
  absl::Status ArrangeMeeting(TrialOrders& orders, std::optional<ServedStore>& store) {
    const auto serve = [&]() -> absl::StatusOr<std::string> {
      TM_ASSIGN_OR_RETURN(store, ServeStore(orders.own_address));
      return orders.own_address;
    };
    TM_ASSIGN_OR_RETURN(orders.store_address,
                        communicator_.ShareFromLeader(communicator_.is_leader() ? serve() : ""));
    orders.store_port = communicator_.Max({store ? store->port : 0})[0];
    orders.rank = communicator_.shard().rank;
    return absl::OkStatus();
  }

  absl::StatusOr<Verdict> TryGraph(const TrialOrders& orders, const CachedVerdict& cached) {
    TM_ASSIGN_OR_RETURN(const TrialResult result, RunTrialProcess(orders, Limits(), journal_));
    Verdict verdict = {orders.paths, result.rejected, orders.samples};
    if (!Has(result.passed, kGraph.name())) std::erase(verdict.passed, kGraph.name());
    if (const std::optional<Rejection>& failure = result.failure) {
      verdict.rejected.push_back(
          {kGraph.name(), failure->cause,
           absl::StrCat(orders.ranks > 1 ? "with the other ranks: " : "at the whole batch: ",
                        failure->evidence)});
      // If the ranks fail before the graph comes in, the next job's may not.
      if (failure->path.empty()) return verdict;
    }
    Remember(verdict, cached);
    return verdict;
  }

  void Remember(const Verdict& verdict, const CachedVerdict& cached) {
    // Steps that fail without any fast path say nothing lasting about one.
    if (std::ranges::count(verdict.rejected, kReferences, &Rejection::path) > 0) return;
    if (const absl::Status status = cached.Write(verdict); !status.ok()) {
      journal_.Say(absl::StrCat("warning: the next run will qualify again: ", status.message()));
    } else {
      record_ = cached.file();
    }
  }

  // Collective.
  Consensus Agree(const Verdict& own) const {
    return Consensus(GatherJson(own, communicator_).get<std::vector<Verdict>>());
  }

  TimeLimits Limits() const {
    // A short timeout for collectives is no measure of how long a model takes to build.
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
  bool ran_trials_ = false;  // On any rank.
  Path record_;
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
  const Names kept(given.qualified().begin(), given.qualified().end());
  TM_ASSIGN_OR_RETURN(const Json found, is_fixed ? qualifier.Keep(kept) : qualifier.Run());
  summary.update(found);
  // Trials that could not run at all, as on a card that was busy, fix no set.
  const bool could_run = std::ranges::none_of(
      found["rejected"], [](const Json& rejection) { return rejection["path"] == kReferences; });
  TM_RETURN_IF_ERROR(SetQualified(could_run ? cards : "", found["paths"], config));
  return summary;
}

}  // namespace trainmark::qualify
