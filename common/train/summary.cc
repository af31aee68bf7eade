#include "common/train/summary.h"

#include "absl/strings/str_cat.h"
#include "common/base/machine.h"
#include "common/base/status_macros.h"
#include "common/checkpoint/weights.h"
#include "common/device/cuda.h"
#include "common/distributed/patience.h"
#include "common/distributed/watchdog.h"
#include "common/formats/json_parser.h"
#include "common/train/run.pb.h"
#include "common/train/run_folder.h"

namespace trainmark {
namespace {

Json Describe(const Job& job, const Summary& summary, const Json& digest) {
  const RunRecord& record = job.config().run();
  const bool timed = summary.seconds > 0 && summary.timed_samples > 0;
  Json json = {
      {"format_version", kRunFolderFormatVersion},
      {"workload", record.workload()},
      {"command", record.command()},
      {"preset", record.preset()},
      {"device", c10::DeviceTypeName(job.device().type(), /*lower_case=*/true)},
      {"device_name", job.device_name()},
      {"world_size", job.communicator().shard().world_size},
      {"threads", job.threads()},
      {"precision", Precision::Value_Name(job.precision())},
      {"fast_paths", job.fast_paths()},
      {"seed", record.seed()},
      {"status", !summary.error.ok()     ? "failed"
                 : summary.interrupted   ? "interrupted"
                 : summary.target_missed ? "target_missed"
                                         : "success"},
      {"steps", summary.steps},
      {"samples", summary.samples},
      {"seconds", summary.seconds},
      {"samples_per_second", timed ? Json(summary.timed_samples / summary.seconds) : Json()},
      {"metrics", summary.evaluation ? ToJson(summary.evaluation->metrics) : Json::object()},
      {"eval_samples", summary.evaluation ? summary.evaluation->samples : 0},
      {"scored", summary.unscored_because.empty()},
      {"unscored_because", summary.unscored_because},
      {"weights_sha256", digest},
      {"peak_resident_bytes", ProcessResourceUsage().peak_resident_bytes}};
  if (job.device().is_cuda()) json["peak_device_bytes"] = cuda::PeakBytes(job.device());
  if (!job.request().qualification.is_null()) json["qualification"] = job.request().qualification;
  json.update(summary.details);
  if (!summary.error.ok()) json["error"] = summary.error.message();
  return json;
}

}  // namespace

absl::StatusOr<ExitCode> Conclude(Job& job, Summary summary, absl::FunctionRef<void()> last) {
  Json digest;
  if (summary.error.ok()) {
    digest = DigestWeights(job.weights(), job.communicator());
  } else {
    summary.unscored_because.emplace_back("it failed");
  }
  summary.error.Update(job.journal().status());
  if (job.communicator().is_leader()) {
    const Path file = job.run_folder() / kSummaryFile;
    summary.error.Update(
        WriteFileAtomically(file, ToText(Describe(job, summary, digest), 2) + "\n"));
  }
  if (Watchdog* watchdog = job.communicator().watchdog(); watchdog && !summary.error.ok()) {
    // At once, since tidying up may take so long that this rank would pass for stuck.
    return watchdog->End(summary.error);
  }
  TM_RETURN_IF_ERROR(summary.error);
  job.journal().Say(absl::StrCat("results are in ", job.run_folder().string()));
  TM_RETURN_IF_ERROR(Patiently(job.side(), [&] {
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
