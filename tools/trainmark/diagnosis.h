#ifndef TRAINMARK_TOOLS_TRAINMARK_DIAGNOSIS_H_
#define TRAINMARK_TOOLS_TRAINMARK_DIAGNOSIS_H_

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "common/formats/json.h"
#include "tools/trainmark/system.h"

namespace trainmark::cli {

struct Finding {
  bool problem = true;  // Otherwise a note: training works, but perhaps not as was hoped.
  std::string what;
  std::string mend;
};

// `device` is auto, cpu or cuda. Having no GPU is a problem only for cuda, and what is wrong with
// one is a problem except for cpu.
std::vector<Finding> Diagnose(const System& system, std::string_view device);

bool HasProblem(std::span<const Finding> findings);
Json ToJson(std::span<const Finding> findings);
std::string Describe(std::span<const Finding> findings);

}  // namespace trainmark::cli

#endif  // TRAINMARK_TOOLS_TRAINMARK_DIAGNOSIS_H_
