// Prints a line of JSON after each part, so that a failure leaves the earlier ones on record.
// docs/formats.md describes the fields.

#include <algorithm>
#include <cstdio>
#include <string>
#include <type_traits>
#include <vector>

#include "c10/util/accumulate.h"
#include "common/base/machine.h"
#include "common/base/status_macros.h"
#include "common/device/graph.h"
#include "common/distributed/bandwidth.h"
#include "common/distributed/blame.h"
#include "common/distributed/gather_json.h"
#include "common/train/commands.h"
#include "common/train/connect.h"
#include "common/train/drill.h"
#include "common/train/environment.h"
#include "common/train/probe.h"

namespace trainmark {
namespace {

// The stream of C++ is muted while Gloo connects.
void Print(const Json& fields) {
  std::fputs((ToText(fields) + "\n").c_str(), stdout);
  std::fflush(stdout);
}

void Record(const Job& job, const Json& fields) {
  if (job.communicator().is_leader()) Print(fields);
}

// Collective.
void RecordOfEachRank(const Job& job, const char* name, const Json& own) {
  Record(job, {{name, GatherJson(own, job.communicator())}});
}

Json RoundsAsJson(const Rounds& rounds) {
  Json json = Json::array();
  for (const StepSplit& round : rounds) {
    json.push_back({round.input, round.compute, round.collectives});
  }
  return json;
}

Json DescribeWork(const Job& job) {
  int64_t weights = 0;
  for (const auto& [name, entry] : job.weights().tensors()) {
    weights += entry.rows ? entry.rows->total * c10::multiply_integers(entry.value.sizes().slice(1))
                          : entry.value.numel();
  }
  return {{"preset", job.config().run().preset()},
          {"samples_per_rank", job.config().probe().samples_per_rank()},
          {"weights", weights},
          {"precision", Precision::Value_Name(job.precision())},
          {"fast_paths", job.fast_paths()}};
}

// Calls `work` with a job that is like `job`, but has this rank to itself.
template <typename Work>
std::invoke_result_t<Work, Job&> Alone(const Job& job, bool deterministic, Work work) {
  RunConfig changes;
  changes.set_global_batch_size(job.config().probe().samples_per_rank());
  changes.set_threads(job.threads());
  changes.set_deterministic(deterministic || job.config().deterministic());
  if (!job.communicator().CanBeCaptured(job.device())) {
    changes.mutable_fast_paths()->add_off(kGraph.name());
  }
  const Request& request = job.request();
  Config config = request.config;
  config.Merge(changes);

  Meeting meeting = job.communicator().meeting();
  meeting.shard = {};
  Communicator alone(meeting, job.device(), Timeout(job.config().distributed()), Backend::kAuto,
                     job.communicator().watchdog());
  Journal silent(nullptr);
  Job own({request.definition, request.arguments, config, request.start_ms}, job.device(), alone,
          silent);
  TM_RETURN_IF_ERROR(own.Allocate());
  return work(own);
}

}  // namespace

absl::StatusOr<ExitCode> ProbeCommand(Job& job) {
  Communicator& all = job.communicator();
  const Meeting& meeting = all.meeting();
  // Otherwise a slow core would hold up now one rank and now another.
  if (job.device().is_cpu() && meeting.ranks_on_cores == meeting.local.world_size) {
    KeepToShareOfCores(meeting.local.rank, meeting.local.world_size);
  }
  Record(job, {{"work", DescribeWork(job)},
               {"sharded", job.weights().is_sharded()},
               {"qualification", job.request().qualification},
               {"environment", DescribeEnvironment(job.device(), job.threads(), all)}});
  Drill drill(job.config().probe(), meeting.shard.rank, job.device());

  // Twice, to tell a device that differs from its peers from one that differs from itself.
  std::vector<std::string> checksums(2);
  for (std::string& checksum : checksums) {
    TM_ASSIGN_OR_RETURN(checksum, Alone(job, /*deterministic=*/true, [&](Job& own) {
                          return ChecksumOfFirstSteps(own, drill);
                        }));
  }
  RecordOfEachRank(job, "checksums", checksums);

  TM_ASSIGN_OR_RETURN(const Rounds alone, Alone(job, /*deterministic=*/false, [&](Job& own) {
                        return TimeRounds(own, all, drill);
                      }));
  RecordOfEachRank(job, "alone", RoundsAsJson(alone));
  // As many as alone, so that each part weighs the same in a verdict.
  TM_ASSIGN_OR_RETURN(const Rounds together, TimeRounds(job, all, drill, alone.size()));
  RecordOfEachRank(job, "together", RoundsAsJson(together));

  if (meeting.shard.world_size > 1) {
    const int64_t bytes = int64_t{job.device().is_cpu() ? 16 : 256} << 20;
    const Bandwidth bandwidth = MeasureBandwidth(all, job.device(), bytes);
    Record(job, {{"bandwidth",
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
