// The verdict of `trainmark accept`, and the types that its rules share.

#ifndef TRAINMARK_TOOLS_TRAINMARK_ACCEPT_VERDICT_H_
#define TRAINMARK_TOOLS_TRAINMARK_ACCEPT_VERDICT_H_

#include <algorithm>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/strings/str_format.h"
#include "tools/trainmark/accept/measurements.h"

namespace trainmark::cli::accept {

// A fault that makes the system fail.
struct Finding {
  // If unset, `device` is empty, and so is `host` unless a whole host is at fault.
  std::optional<int> rank;
  std::string host;
  std::string device;
  std::string workload;
  std::string cause;
  std::string evidence;
  // The other end, if a single link is at fault.
  std::optional<int> peer_rank = {};
  std::string peer_host = {};
};

// One rule as it was applied, for the report.
struct Criterion {
  std::string workload;
  std::string name;
  std::string figure;  // The worst that was measured.
  std::string limit;
  std::string_view outcome;  // As Verdict::outcome.
};

// Part of the doubt about a GPU whose speed nothing can be compared with.
inline constexpr char kNoPublishedFigures[] = "no published figures";

struct Verdict {
  // Returns "fail" if there is a finding, else "inconclusive" if there is a doubt, else "pass".
  std::string_view outcome() const;
  // Returns the findings' hosts in the format of Slurm's --exclude.
  std::string HostsToExclude() const;

  std::vector<Finding> findings;
  std::vector<std::string> doubts;  // Why the verdict would be inconclusive.
  std::vector<std::string> notes;   // What could not be checked, or is worth knowing.
  std::vector<Criterion> criteria;
};

struct JudgeOptions {
  std::span<const Trial> baseline = {};  // Empty if there is no baseline.
  // The fraction by which a rank may be slower than its peers or the baseline. If unset, each rule
  // uses its default.
  std::optional<double> tolerance = {};
  // Set for a system that the user declares good. Its GPUs then need no published figures.
  bool is_baseline = false;
};

// Adds the findings, doubts and notes about one trial to a verdict. The trial and the verdict must
// outlive the builder.
class VerdictBuilder {
 public:
  VerdictBuilder(const Trial& trial, const JudgeOptions& options, Verdict& verdict)
      : trial_(trial), options_(options), verdict_(verdict) {}

  const Trial& trial() const { return trial_; }
  const JudgeOptions& options() const { return options_; }
  // Returns the baseline's trial of the same workload, or null.
  const Trial* baseline() const;
  // Returns `limit`, a fraction by which something may be slower, or the tolerance if that is more.
  double AtLeast(double limit) const { return std::max(limit, options_.tolerance.value_or(0)); }

  bool blames_a_rank() const { return !found_.empty(); }
  bool HasFinding(int rank, const std::string& cause) const {
    return found_.contains({rank, cause});
  }

  // Call it for a figure of `rank` that is past its limit. Returns whether other work took time
  // from the rank, so that the figure says nothing about it. The rule is then inconclusive.
  bool Excuses(int rank) {
    const bool is_contended = HasFinding(rank, "contended");
    has_new_doubt_ |= is_contended;
    return is_contended;
  }

  // The evidence is extended by what the rank's card reported. A rank gets one finding for each
  // cause in a trial, and later ones are dropped.
  void AddFinding(const RankRecord& rank, const std::string& cause, std::string evidence);
  void AddFindingWithoutRank(const std::string& cause, std::string evidence,
                             const std::string& host = "");
  void AddLinkFinding(const RankRecord& rank, const RankRecord& peer, const std::string& cause,
                      std::string evidence);

  // Ends a rule. Its outcome follows from the findings and doubts since the previous rule ended.
  void EndCriterion(std::string name, std::string figure, std::string limit);

  template <typename... Args>
  void AddDoubt(const absl::FormatSpec<Args...>& format, const Args&... args) {
    verdict_.doubts.push_back(trial_.workload + ": " + absl::StrFormat(format, args...));
    has_new_doubt_ = true;
  }
  void AddNote(const std::string& text) { verdict_.notes.push_back(trial_.workload + ": " + text); }

 private:
  const Trial& trial_;
  const JudgeOptions& options_;
  Verdict& verdict_;
  bool has_new_finding_ = false;
  bool has_new_doubt_ = false;
  std::set<std::pair<int, std::string>> found_;
};

// Returns a host's name without its domain, as Slurm names its nodes.
std::string ShortHostName(const std::string& host);

// Returns text such as "48.2 GB/s".
inline std::string FormatBandwidth(double bytes_per_second) {
  return absl::StrFormat("%.*g GB/s", bytes_per_second < 1e12 ? 3 : 5, bytes_per_second / 1e9);
}

// Returns text such as "12.5%".
inline std::string Percent(double fraction) { return absl::StrFormat("%.1f%%", 100 * fraction); }

// Ranks with one kind of device.
using PeerGroup = std::vector<const RankRecord*>;

// A part of the step that a rank does by itself, and so can be blamed for.
struct StepPart {
  double StepSplit::* seconds;
  const char* cause;
  // For messages.
  const char* verb;
  const char* noun;
};

inline constexpr StepPart kLocalStepParts[] = {
    {&StepSplit::compute, "slow_compute", "computes", "compute"},
    {&StepSplit::input, "slow_input", "waits for input", "input"}};

}  // namespace trainmark::cli::accept

#endif  // TRAINMARK_TOOLS_TRAINMARK_ACCEPT_VERDICT_H_
