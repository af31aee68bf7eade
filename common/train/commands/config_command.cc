#include <iostream>

#include "absl/status/statusor.h"
#include "common/base/exit_code.h"
#include "common/logging/journal.h"
#include "common/train/commands/commands.h"

namespace trainmark {

absl::StatusOr<ExitCode> ConfigCommand(const Request& request, Journal& /*journal*/) {
  std::cout << request.config.ToDescribedText();
  return ExitCode::kDone;
}

}  // namespace trainmark
