#include "absl/strings/str_format.h"
#include "common/base/files.h"
#include "common/base/status.h"
#include "common/base/status_macros.h"
#include "common/checkpoint/stored_state.h"
#include "common/checkpoint/weights.h"
#include "common/train/commands/commands.h"

namespace trainmark {

absl::StatusOr<ExitCode> ExportCommand(const Request& request, Journal& journal) {
  const Arguments& arguments = request.arguments;
  Path file = arguments.out.empty() ? std::filesystem::current_path() : arguments.out;

  if (file.extension() != ".safetensors") file /= "model.safetensors";
  if (Exists(file)) return BadInput("%s exists; choose another --out", file.string());
  TM_ASSIGN_OR_RETURN(StoredState weights,
                      OpenWeights(arguments.weights, journal, request.definition.weights_entry));

  // Some Python loaders of safetensors files require this entry.
  weights.SetText("format", "pt");
  TM_RETURN_IF_ERROR(CreateFolder(file.parent_path()));
  TM_RETURN_IF_ERROR(weights.Write(file));
  journal.Say(absl::StrFormat("wrote %d tensors to %s", weights.Names().size(), file.string()));
  return ExitCode::kDone;
}

}  // namespace trainmark
