#include <iostream>
#include <optional>
#include <string>

#include "common/base/files.h"
#include "common/base/status.h"
#include "common/base/status_macros.h"
#include "common/device/precision.h"
#include "common/formats/json.h"
#include "common/train/commands/commands.h"

namespace trainmark {

absl::StatusOr<ExitCode> PredictCommand(Job& job) {
  const Path& out = job.request().arguments.out;
  const Path file = out.extension() == ".jsonl" ? out : out / "predictions.jsonl";
  if (!out.empty() && Exists(file))
    return BadInput("%s exists; choose another --out", file.string());
  TM_RETURN_IF_ERROR(job.LoadInitialWeights());

  job.workload().model().eval();
  const torch::NoGradGuard no_grad;
  const Autocast autocast(job.runtime().precision, job.runtime().device);
  // The file gets its name only when it is whole, so that no program takes a part for all of it.
  const Path partial = file.string() + ".partial";
  std::optional<File> written;
  const auto append = [&](std::string_view text) -> absl::Status {
    if (!written) {
      TM_RETURN_IF_ERROR(CreateFolder(file.parent_path()));
      TM_ASSIGN_OR_RETURN(written, File::Create(partial));
    }
    return written->Append(text);
  };
  TM_RETURN_IF_ERROR(job.workload().Predict([&](const Json& record) {
    const std::string line = ToText(record) + "\n";
    if (!out.empty()) TM_RETURN_IF_ERROR(append(line));
    return std::cout << line << std::flush
               ? absl::OkStatus()
               : absl::UnavailableError("cannot write to standard output");
  }));
  if (out.empty()) return ExitCode::kDone;
  TM_RETURN_IF_ERROR(append(""));
  TM_RETURN_IF_ERROR(written->Sync());
  TM_RETURN_IF_ERROR(Rename(partial, file));
  return ExitCode::kDone;
}

}  // namespace trainmark
