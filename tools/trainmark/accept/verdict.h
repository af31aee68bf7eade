// From measurements to a verdict. docs/accept.md states the rules.

#ifndef TRAINMARK_TOOLS_TRAINMARK_ACCEPT_VERDICT_H_
#define TRAINMARK_TOOLS_TRAINMARK_ACCEPT_VERDICT_H_

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "tools/trainmark/accept/measurements.h"

namespace trainmark::cli::accept {

struct Finding {
  std::optional<int> rank;  // Without one, host and device are empty.
  std::string host;
  std::string device;
  std::string workload;
  std::string cause;
  std::string evidence;
};

struct Verdict {
  // "fail" with a finding, or else "inconclusive" with a doubt, or else "pass".
  std::string_view word() const;
  // Those of the findings, as Slurm's --exclude takes them.
  std::string HostsToExclude() const;

  std::vector<Finding> findings;
  std::vector<std::string> doubts;
  std::vector<std::string> notes;  // What could not be checked.
};

struct Criteria {
  std::span<const Trial> baseline;  // It may be empty.
  // The share by which a rank may be slower. Without it, the ranks' number and spread decide.
  std::optional<double> tolerance = {};
};

// A pure function.
Verdict Judge(std::span<const Trial> trials, const Criteria& criteria);

}  // namespace trainmark::cli::accept

#endif  // TRAINMARK_TOOLS_TRAINMARK_ACCEPT_VERDICT_H_
