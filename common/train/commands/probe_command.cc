// The `probe` command. It prints a line of JSON after each measurement, so that earlier results
// survive a failure. docs/formats.md describes the fields.

#include <algorithm>
#include <cstdio>
#include <string>
#include <type_traits>
#include <vector>

#include "c10/util/accumulate.h"
#include "common/base/machine.h"
#include "common/base/status_macros.h"
#include "common/device/fast_path.h"
#include "common/device/graph.h"
#include "common/distributed/collectives/bandwidth.h"
#include "common/distributed/collectives/gather_json.h"
#include "common/distributed/launch/rendezvous.h"
#include "common/distributed/watchdog/blame.h"
#include "common/train/commands/commands.h"
#include "common/train/probe/drill.h"
#include "common/train/probe/probe.h"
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

// Calls `work` with a copy of `job` in which this rank is the only rank.
template <typename Work>
std::invoke_result_t<Work, Job&> WithSingleRankJob(const Job& job, bool deterministic, Work work) {
  const Runtime& runtime = job.runtime();
  RunConfig changes;
  changes.set_global_batch_size(runtime.config.probe().samples_per_rank());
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
  Drill drill(runtime.config.probe(), rendezvous.shard.rank, runtime.device);

  // The checksum is computed twice, to tell a device that disagrees with its peers from a device
  // that is not repeatable.
  std::vector<std::string> checksums(2);
  for (std::string& checksum : checksums) {
    TM_ASSIGN_OR_RETURN(checksum, WithSingleRankJob(job, /*deterministic=*/true, [&](Job& own) {
                          return ChecksumOfFirstSteps(own.runtime(), own.workload(), drill);
                        }));
  }
  GatherAndPrint(all, "checksums", checksums);

  TM_ASSIGN_OR_RETURN(const Rounds alone,
                      WithSingleRankJob(job, /*deterministic=*/false, [&](Job& own) {
                        return TimeRounds(own.runtime(), own.workload(), all, drill);
                      }));
  GatherAndPrint(all, "alone", RoundsAsJson(alone));
  // Take as many rounds together as alone, so that both measurements weigh the same in a verdict.
  TM_ASSIGN_OR_RETURN(const Rounds together,
                      TimeRounds(runtime, job.workload(), all, drill, alone.size()));
  GatherAndPrint(all, "together", RoundsAsJson(together));

  if (rendezvous.shard.world_size > 1) {
    const int64_t bytes = int64_t{runtime.device.is_cpu() ? 16 : 256} << 20;
    const Bandwidth bandwidth = MeasureBandwidth(all, runtime.device, bytes);
    PrintOnRankZero(
        all, {{"bandwidth",
               {{"all_reduce", bandwidth.all_reduce}, {"all_to_all", bandwidth.all_to_all}}}});
  }
  all.Barrier();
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
