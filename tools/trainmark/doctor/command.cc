#include "tools/trainmark/doctor/command.h"

#include <iostream>
#include <string>
#include <vector>

#include "common/base/status.h"
#include "common/formats/json.h"
#include "tools/trainmark/doctor/diagnosis.h"
#include "tools/trainmark/doctor/system.h"
#include "tools/trainmark/subcommand.h"

namespace trainmark::cli {
namespace {

constexpr Flag kDoctorFlags[] = {
    {"device", "auto|cpu|cuda", "what training is meant to use; with cuda, no GPU is a problem"},
    {"json", "", "print JSON"}};

absl::StatusOr<Exit> Doctor(const Installation& installation, const Flags& flags) {
  if (!flags.passthrough_args().empty()) return BadInput("doctor takes nothing after --");
  const std::string device = flags.Text("device", "auto");
  const System system = Examine(installation, /*try_gpus=*/device != "cpu");
  const std::vector<Finding> findings = Diagnose(system, device);
  if (flags.Has("json")) {
    std::cout << ToText({{"system", ToJson(system)}, {"findings", ToJson(findings)}}, 2) << "\n";
  } else {
    std::cout << Describe(system) << Describe(findings)
              << (HasProblem(findings) ? "" : "no problem was found\n");
  }
  return SuccessIf(!HasProblem(findings));
}

}  // namespace

Subcommand DoctorCommand() {
  return {.name = "doctor",
          .help = "report devices, driver and libraries, what is wrong, and how to mend it",
          .flags = kDoctorFlags,
          .run = Doctor,
          .example = "--device=cuda"};
}

}  // namespace trainmark::cli
