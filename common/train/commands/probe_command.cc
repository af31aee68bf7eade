// The `probe` command. It prints a line of JSON after each measurement, so that earlier results
// survive a failure. docs/formats.md describes the fields.

#include <algorithm>
#include <cstdio>
#include <memory>
#include <string>
#include <type_traits>
#include <vector>

#include "absl/strings/str_join.h"
#include "c10/util/accumulate.h"
#include "common/base/exceptions.h"
#include "common/base/machine.h"
#include "common/base/status_macros.h"
#include "common/device/fast_path.h"
#include "common/device/graph.h"
#include "common/distributed/collectives/gather_json.h"
#include "common/distributed/launch/rendezvous.h"
#include "common/distributed/watchdog/blame.h"
#include "common/health/card_health.h"
#include "common/train/commands/commands.h"
#include "common/train/probe/burn_in.h"
#include "common/train/probe/device_rates.h"
#include "common/train/probe/drill.h"
#include "common/train/probe/network.h"
#include "common/train/probe/probe.h"
#include "common/train/run/card.h"
#include "common/train/run/environment.h"
#include "common/train/run/runtime.h"

namespace trainmark {
namespace {

// Uses stdio, because std::cout is muted while Gloo connects.
void Print(const Json& fields) {
  std::fputs((ToText(fields) + "\n").c_str(), stdout);
  std::fflush(stdout);
}

void PrintOnRankZero(Communicator& all, const Json& fields) {
  if (all.is_leader()) Print(fields);
}

// Collective.
void GatherAndPrint(Communicator& all, const char* name, const Json& own) {
  PrintOnRankZero(all, {{name, GatherJson(own, all)}});
}

Json RoundsAsJson(const Rounds& rounds) {
  Json json = Json::array();
  for (const StepSplit& round : rounds) {
    json.push_back({round.input, round.compute, round.collectives});
  }
  return json;
}

Json DescribeWork(const Job& job) {
  const Runtime& runtime = job.runtime();
  int64_t weights = 0;
  for (const auto& [name, entry] : job.weights().tensors()) {
    weights += entry.rows ? entry.rows->total * c10::multiply_integers(entry.value.sizes().slice(1))
                          : entry.value.numel();
  }
  return {{"preset", runtime.config.run().preset()},
          {"samples_per_rank", runtime.config.probe().samples_per_rank()},
          {"weights", weights},
          {"precision", Precision::Value_Name(runtime.precision)},
          {"fast_paths", FastPathsInUse(runtime.device)}};
}

// Calls `work` with a copy of `job` in which this rank is the only rank, with a batch of `samples`.
template <typename Work>
std::invoke_result_t<Work, Job&> WithSingleRankJob(const Job& job, int64_t samples,
                                                   bool deterministic, Work work) {
  const Runtime& runtime = job.runtime();
  RunConfig changes;
  changes.set_global_batch_size(samples);
  changes.mutable_probe()->set_samples_per_rank(samples);
  changes.set_threads(runtime.threads);
  changes.set_deterministic(deterministic || runtime.config.deterministic());
  if (!runtime.communicator.CanBeCaptured(runtime.device)) {
    changes.mutable_fast_paths()->add_off(kGraph.name());
  }
  const Request& request = job.request();
  Config config = request.config;
  config.Merge(changes);

  const auto alone = runtime.communicator.Subgroup("alone", {runtime.communicator.shard().rank});
  Journal silent(nullptr);
  Job own({request.definition, request.arguments, config, request.start_ms}, runtime.device, *alone,
          silent);
  TM_RETURN_IF_ERROR(own.Allocate());
  return work(own);
}

absl::StatusOr<std::string> ComputeChecksum(const Job& job, int64_t samples, const Drill& drill) {
  return WithSingleRankJob(job, samples, /*deterministic=*/true, [&](Job& own) {
    return ChecksumOfFirstSteps(own.runtime(), own.workload(), drill);
  });
}

// Tells `trainmark accept` what to show as its progress.
void Announce(Communicator& all, const char* phase) { PrintOnRankZero(all, {{"phase", phase}}); }

absl::Status MeasureTraining(Job& job, Drill& drill) {
  const Runtime& runtime = job.runtime();
  Communicator& all = runtime.communicator;
  const int64_t samples = runtime.config.probe().samples_per_rank();
  // The checksum is computed twice, to tell a device that disagrees with its peers from a device
  // that is not repeatable.
  Announce(all, "computing checksums");
  std::vector<std::string> checksums(2);
  for (std::string& checksum : checksums) {
    TM_ASSIGN_OR_RETURN(checksum, ComputeChecksum(job, samples, drill));
  }
  GatherAndPrint(all, "checksums", checksums);

  Announce(all, "training on each device alone");
  TM_ASSIGN_OR_RETURN(const TimedRounds alone,
                      WithSingleRankJob(job, samples, /*deterministic=*/false, [&](Job& own) {
                        return TimeRounds(own.runtime(), own.workload(), all, drill);
                      }));
  GatherAndPrint(all, "alone", RoundsAsJson(alone.rounds));

  // Take as many rounds together as alone, so that both measurements weigh the same in a verdict.
  Announce(all, "training on all devices together");
  runtime.Activate();
  TM_ASSIGN_OR_RETURN(const TimedRounds together,
                      TimeRounds(runtime, job.workload(), all, drill, alone.rounds.size()));
  GatherAndPrint(all, "together", RoundsAsJson(together.rounds));
  GatherAndPrint(all, "contention", (alone.contention + together.contention) / 2);
  return absl::OkStatus();
}

absl::Status BurnIn(Job& job, Drill& drill, CardMonitor* card) {
  const Runtime& runtime = job.runtime();
  // A check runs while the training step keeps its memory, so it takes a quarter of the batch.
  const int64_t passes = runtime.config.accumulation_steps();
  const int64_t samples = passes * std::max<int64_t>(runtime.samples_per_pass() / 4, 1);
  Announce(runtime.communicator, "burning in");
  return RunBurnIn(
      {.runtime = runtime,
       .workload = job.workload(),
       .weights = job.weights(),
       .drill = drill,
       .card = card,
       .out = job.request().arguments.out,
       .compute_checksum = [&] { return ComputeChecksum(job, samples, drill); },
       .report = [&](const Json& fields) { PrintOnRankZero(runtime.communicator, fields); }});
}

absl::Status MeasureEverything(Job& job, CardMonitor* card) {
  const Runtime& runtime = job.runtime();
  Communicator& all = runtime.communicator;
  const auto print_cards = [&] {
    GatherAndPrint(all, "cards", card != nullptr ? card->Report() : Json());
  };
  Drill drill(runtime.config.probe(), all.shard().rank, runtime.device);
  Announce(all, "measuring each device");
  GatherAndPrint(all, "rates", MeasureDeviceRates(runtime, drill));
  print_cards();
  TM_RETURN_IF_ERROR(MeasureTraining(job, drill));
  if (all.shard().world_size > 1) {
    Announce(all, "testing links in pairs");
    PrintOnRankZero(all, TestLinks(runtime, drill));
    Announce(all, "sweeping collectives");
    PrintOnRankZero(all, SweepCollectives(runtime));
  }
  print_cards();
  if (runtime.config.probe().has_burn_in_seconds()) TM_RETURN_IF_ERROR(BurnIn(job, drill, card));
  all.Barrier();
  return absl::OkStatus();
}

// A card that fails takes its rank down before the next report, so the error must carry the news.
absl::Status CiteCard(absl::Status error, CardMonitor* card) {
  if (error.ok() || card == nullptr) return error;
  const std::vector<std::string> faults = Faults(card->Total());
  if (faults.empty()) return error;
  absl::Status cited(error.code(),
                     absl::StrCat(error.message(), "; its card ", absl::StrJoin(faults, ", and ")));
  error.ForEachPayload(
      [&](std::string_view type, const absl::Cord& payload) { cited.SetPayload(type, payload); });
  return cited;
}

}  // namespace

absl::StatusOr<ExitCode> ProbeCommand(Job& job) {
  const Runtime& runtime = job.runtime();
  Communicator& all = runtime.communicator;
  const Rendezvous& rendezvous = all.rendezvous();
  // Pin each rank to its own cores. Otherwise a slow core would delay different ranks at different
  // times.
  if (runtime.device.is_cpu() && rendezvous.ranks_on_cores == rendezvous.local.world_size) {
    PinToCoreSlice(rendezvous.local.rank, rendezvous.local.world_size);
  }
  PrintOnRankZero(all,
                  {{"work", DescribeWork(job)},
                   {"sharded", job.weights().is_sharded()},
                   {"qualification", job.request().qualification},
                   {"environment", DescribeEnvironment(runtime.device, runtime.threads, all)}});
  const std::unique_ptr<CardMonitor> card = MonitorCard(runtime);
  const absl::Status status = CatchExceptions([&] { return MeasureEverything(job, card.get()); });
  TM_RETURN_IF_ERROR(CiteCard(status, card.get()));
  return ExitCode::kDone;
}

void RecordProbeFailure(const absl::Status& ending, std::span<const std::string> hosts) {
  const Culprits culprits = CulpritsOf(ending);
  Json ranks = Json::array();
  for (const int rank : culprits.ranks) {
    ranks.push_back({{"rank", rank}, {"host", hosts.empty() ? "" : hosts[rank]}});
  }
  Print(
      {{"failure", {{"ranks", ranks}, {"stuck", culprits.stuck}, {"message", ending.message()}}}});
}

}  // namespace trainmark
