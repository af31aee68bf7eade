// The program that a bundle installs as bin/<workload>. It finds LibTorch and then execs
// libexec/<workload>.

#include <iostream>

#include "absl/status/status.h"
#include "common/base/exceptions.h"
#include "common/base/process.h"
#include "common/base/status.h"
#include "common/base/status_macros.h"
#include "tools/trainmark/installation.h"

int main(int argc, char** argv) {
  namespace cli = trainmark::cli;
  const absl::Status error = trainmark::CatchExceptions([&]() -> absl::Status {
    TM_ASSIGN_OR_RETURN(const cli::Installation bundle, cli::Installation::OfThisProgram());
    TM_ASSIGN_OR_RETURN(const trainmark::Command command,
                        bundle.WithLibTorch(cli::ThisProgram().filename().native()));
    return trainmark::ExecProgram(command.With({argv + 1, argv + argc}));
  });
  std::cerr << "error: " << error.message() << "\n";
  return trainmark::IsBadInput(error) ? 2 : 1;
}
