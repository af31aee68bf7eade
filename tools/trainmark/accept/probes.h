// Starts the workloads' `probe` command, and collects what it prints.

#ifndef TRAINMARK_TOOLS_TRAINMARK_ACCEPT_PROBES_H_
#define TRAINMARK_TOOLS_TRAINMARK_ACCEPT_PROBES_H_

#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "common/base/files.h"
#include "tools/trainmark/accept/measurements.h"
#include "tools/trainmark/installation.h"

namespace trainmark::cli::accept {

struct Probes {
  std::vector<std::string> workloads;
  bool on_gpus;
  std::optional<int> nproc;            // Without it, a launcher has started this process as a rank.
  std::vector<std::string> arguments;  // For each workload, over the defaults.
  std::vector<Trial> baseline;         // Its fast paths are used, and none has to qualify.
};

// On the first rank, or on the only process. It stops at a workload that fails, whose trial says
// so. The measurements so far, and what each workload says, go into `folder`.
absl::StatusOr<Measurements> Measure(const Probes& probes, const Installation& installation,
                                     const Path& folder);

// On a launcher's other ranks. A workload that fails is no error: the first rank reports it, and a
// launcher that saw this one fail would end that one. It is an error if the first never came.
absl::Status TakePart(const Probes& probes, const Installation& installation);

}  // namespace trainmark::cli::accept

#endif  // TRAINMARK_TOOLS_TRAINMARK_ACCEPT_PROBES_H_
