// The verdict of `trainmark accept`, and the types that its rules share.

#ifndef TRAINMARK_TOOLS_TRAINMARK_ACCEPT_VERDICT_H_
#define TRAINMARK_TOOLS_TRAINMARK_ACCEPT_VERDICT_H_

#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/strings/str_format.h"
#include "tools/trainmark/accept/measurements.h"

namespace trainmark::cli::accept {

// A fault that makes the system fail.
struct Finding {
  std::optional<int> rank;  // If unset, `host` and `device` are empty.
  std::string host;
  std::string device;
  std::string workload;
  std::string cause;
  std::string evidence;
};

struct Verdict {
  // Returns "fail" if there is a finding, else "inconclusive" if there is a doubt, else "pass".
  std::string_view outcome() const;
  // Returns the findings' hosts in the format of Slurm's --exclude.
  std::string HostsToExclude() const;

  std::vector<Finding> findings;
  std::vector<std::string> doubts;  // Why the verdict would be inconclusive.
  std::vector<std::string> notes;   // What could not be checked.
};

// Adds the findings, doubts and notes about one trial to a verdict. The trial and the verdict must
// outlive the builder.
class VerdictBuilder {
 public:
  VerdictBuilder(const Trial& trial, Verdict& verdict) : trial_(trial), verdict_(verdict) {}

  const Trial& trial() const { return trial_; }
  bool blames_a_rank() const { return !found_.empty(); }

  // Does nothing if the rank already has a finding with this cause in this trial.
  void AddFinding(const RankRecord& rank, const std::string& cause, std::string evidence);
  void AddFindingWithoutRank(const std::string& cause, std::string evidence);

  template <typename... Args>
  void AddDoubt(const absl::FormatSpec<Args...>& format, const Args&... args) {
    verdict_.doubts.push_back(trial_.workload + ": " + absl::StrFormat(format, args...));
  }
  void AddNote(const std::string& text) { verdict_.notes.push_back(trial_.workload + ": " + text); }

 private:
  const Trial& trial_;
  Verdict& verdict_;
  std::set<std::pair<int, std::string>> found_;
};

// Ranks with one kind of device.
using PeerGroup = std::vector<const RankRecord*>;

// A part of the step that a rank does by itself, and so can be blamed for.
struct StepPart {
  double StepSplit::* seconds;
  const char* cause;
  const char* verb;  // For messages.
};

inline constexpr StepPart kLocalStepParts[] = {
    {&StepSplit::compute, "slow_compute", "computes"},
    {&StepSplit::input, "slow_input", "waits for input"}};

}  // namespace trainmark::cli::accept

#endif  // TRAINMARK_TOOLS_TRAINMARK_ACCEPT_VERDICT_H_
