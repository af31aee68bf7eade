#include "common/train/run/summary.h"

#include "absl/strings/str_cat.h"
#include "common/base/machine.h"
#include "common/base/status_macros.h"
#include "common/base/version.h"
#include "common/checkpoint/weights.h"
#include "common/device/cuda.h"
#include "common/device/fast_path.h"
#include "common/distributed/collectives/keep_alive.h"
#include "common/distributed/watchdog/watchdog.h"
#include "common/formats/json_parser.h"
#include "common/train/run/run.pb.h"
#include "common/train/run/run_folder.h"
#include "common/train/run/runtime.h"

namespace trainmark {
namespace {

Json Describe(const Job& job, const Summary& summary, const Json& digest) {
  const Runtime& runtime = job.runtime();
  const RunRecord& record = runtime.config.run();
  const bool timed = summary.seconds > 0 && summary.timed_samples > 0;
  Json json = {
      {"format_version", kRunFolderFormatVersion},
      {"version", ReleaseVersion()},
      {"commit", SourceCommit()},
      {"workload", record.workload()},
      {"command", record.command()},
      {"preset", record.preset()},
      {"device", c10::DeviceTypeName(runtime.device.type(), /*lower_case=*/true)},
      {"device_name", runtime.device_name},
      {"world_size", runtime.communicator.shard().world_size},
      {"threads", runtime.threads},
      {"precision", Precision::Value_Name(runtime.precision)},
      {"fast_paths", FastPathsInUse(runtime.device)},
      {"seed", record.seed()},
      {"status", !summary.error.ok()     ? "failed"
                 : summary.interrupted   ? "interrupted"
                 : summary.target_missed ? "target_missed"
                                         : "success"},
      {"steps", summary.steps},
      {"samples", summary.samples},
      {"seconds", summary.seconds},
      {"samples_per_second", timed ? Json(summary.timed_samples / summary.seconds) : Json()},
      {"metrics", ToJson(summary.metrics)},
      {"eval_samples", summary.eval_samples},
      {"scored", summary.ineligible_because.empty()},
      {"unscored_because", summary.ineligible_because},
      {"weights_sha256", digest},
      {"peak_resident_bytes", ProcessResourceUsage().peak_resident_bytes}};
  if (runtime.device.is_cuda()) json["peak_device_bytes"] = cuda::PeakBytes(runtime.device);
  if (!job.request().qualification.is_null()) json["qualification"] = job.request().qualification;
  if (job.request().definition.model_size) json["memory"] = job.sharding().ToJson();
  json.update(summary.details);
  if (!summary.error.ok()) json["error"] = summary.error.message();
  return json;
}

}  // namespace

absl::StatusOr<ExitCode> FinishRun(Job& job, Summary summary, absl::FunctionRef<void()> last) {
  const Runtime& runtime = job.runtime();
  Json digest;
  if (summary.error.ok()) {
    digest = DigestWeights(job.weights(), runtime.communicator);
  } else {
    summary.ineligible_because.emplace_back("it failed");
  }
  summary.error.Update(runtime.journal.status());
  if (runtime.communicator.is_leader()) {
    const Path file = job.run_folder() / kSummaryFile;
    summary.error.Update(
        WriteFileAtomically(file, ToText(Describe(job, summary, digest), 2) + "\n"));
  }
  if (Watchdog* watchdog = runtime.communicator.watchdog(); watchdog && !summary.error.ok()) {
    // End the job now, because cleaning up may take so long that this rank would appear stuck.
    return watchdog->End(summary.error);
  }
  TM_RETURN_IF_ERROR(summary.error);
  runtime.journal.Say(absl::StrCat("results are in ", job.run_folder().string()));
  TM_RETURN_IF_ERROR(RunWithKeepAlive(*runtime.side_communicator, [&] {
    last();
    return absl::OkStatus();
  }));
  if (summary.interrupted) return ExitCode::kInterrupted;
  return summary.target_missed ? ExitCode::kTargetMissed : ExitCode::kDone;
}

std::optional<ExitCode> ExitCodeIfFinished(const Path& folder) {
  Json summary = ParseJson(ReadFile(folder / kSummaryFile).value_or("")).value_or(nullptr);
  if (!summary.is_object() || summary["finished"] != true) return std::nullopt;
  return summary["status"] == "target_missed" ? ExitCode::kTargetMissed : ExitCode::kDone;
}

}  // namespace trainmark
