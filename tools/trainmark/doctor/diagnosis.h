// Finds what would hinder training on a machine, and suggests a remedy for each finding.
//
//   const System system = Examine(installation, /*try_gpus=*/true);
//   std::cout << Describe(Diagnose(system, "auto"));

#ifndef TRAINMARK_TOOLS_TRAINMARK_DOCTOR_DIAGNOSIS_H_
#define TRAINMARK_TOOLS_TRAINMARK_DOCTOR_DIAGNOSIS_H_

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "common/formats/json.h"
#include "tools/trainmark/doctor/system.h"

namespace trainmark::cli {

struct Finding {
  // If false, the finding is a note: training works, but perhaps not as intended.
  bool problem = true;
  std::string what;
  std::string remedy;
};

// `device` is "auto", "cpu" or "cuda". Having no GPU is a problem only for "cuda". A faulty GPU or
// driver is a problem unless `device` is "cpu".
std::vector<Finding> Diagnose(const System& system, std::string_view device);

bool HasProblem(std::span<const Finding> findings);
Json ToJson(std::span<const Finding> findings);
std::string Describe(std::span<const Finding> findings);

}  // namespace trainmark::cli

#endif  // TRAINMARK_TOOLS_TRAINMARK_DOCTOR_DIAGNOSIS_H_
