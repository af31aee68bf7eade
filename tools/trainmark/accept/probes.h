// Starts the workloads' `probe` command, and collects what it prints.

#ifndef TRAINMARK_TOOLS_TRAINMARK_ACCEPT_PROBES_H_
#define TRAINMARK_TOOLS_TRAINMARK_ACCEPT_PROBES_H_

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "common/base/files.h"
#include "tools/trainmark/accept/measurements.h"
#include "tools/trainmark/accept/verdict.h"
#include "tools/trainmark/installation.h"

namespace trainmark::cli::accept {

struct ProbeOptions {
  std::vector<WorkloadProgram> workloads;
  bool on_gpus;
  // The number of ranks to start. Unset if a launcher started this process as one rank.
  std::optional<int> nproc;
  std::vector<std::string> arguments;  // Passed to each workload, after the defaults.
  // If not empty, each workload uses the baseline's fast paths and skips qualification.
  std::vector<Trial> baseline;
  // Called as a burn-in goes on, after the measurements so far were written. Returns their verdict.
  std::function<absl::StatusOr<Verdict>(const Measurements&)> judge_so_far;
  bool burns_in;
};

// Probes the workloads in turn. Call it on rank 0, or in the only process. It stops after a
// workload that fails, and records the failure in that workload's trial. After each workload, it
// writes the measurements so far and the workload's standard error to `folder`. It prints
// its progress on standard error.
//
// After a stop signal it returns the measurements so far if a burn-in has begun, and otherwise a
// Cancelled error.
absl::StatusOr<Measurements> Measure(const ProbeOptions& probes, const Path& folder);

// The counterpart of Measure for a launcher's other ranks. A failed workload is not an error here:
// rank 0 reports the failure, and a launcher that saw this rank fail would kill rank 0. Returns an
// error if rank 0 never joined.
absl::Status ProbeOnOtherRank(const ProbeOptions& probes);

}  // namespace trainmark::cli::accept

#endif  // TRAINMARK_TOOLS_TRAINMARK_ACCEPT_PROBES_H_
