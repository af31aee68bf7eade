#include <iostream>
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
  std::string lines;
  TM_RETURN_IF_ERROR(job.workload().Predict([&](const Json& record) {
    const std::string line = ToText(record) + "\n";
    if (!out.empty()) lines += line;
    return std::cout << line << std::flush
               ? absl::OkStatus()
               : absl::UnavailableError("cannot write to standard output");
  }));
  if (!out.empty()) {
    TM_RETURN_IF_ERROR(CreateFolder(file.parent_path()));
    TM_RETURN_IF_ERROR(WriteFileAtomically(file, lines));
  }
  return ExitCode::kDone;
}

}  // namespace trainmark
