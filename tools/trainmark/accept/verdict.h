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

// Enters into a verdict what the rules make of one trial. Both must outlive it.
class Examination {
 public:
  Examination(const Trial& trial, Verdict& verdict) : trial_(trial), verdict_(verdict) {}

  const Trial& trial() const { return trial_; }
  bool blames_a_rank() const { return !found_.empty(); }

  // A rank has each cause once.
  void Find(const RankRecord& rank, const std::string& cause, std::string evidence);
  void FindOfNoRank(const std::string& cause, std::string evidence);

  template <typename... Args>
  void Doubt(const absl::FormatSpec<Args...>& format, const Args&... args) {
    verdict_.doubts.push_back(trial_.workload + ": " + absl::StrFormat(format, args...));
  }
  void Note(const std::string& text) { verdict_.notes.push_back(trial_.workload + ": " + text); }

 private:
  const Trial& trial_;
  Verdict& verdict_;
  std::set<std::pair<int, std::string>> found_;
};

// Ranks with one kind of device.
using Group = std::vector<const RankRecord*>;

// What a rank can be slow at.
struct OwnWork {
  double StepSplit::* seconds;
  const char* cause;
  const char* doing;
};

inline constexpr OwnWork kOwnWork[] = {{&StepSplit::compute, "slow_compute", "computes"},
                                       {&StepSplit::input, "slow_input", "waits for input"}};

}  // namespace trainmark::cli::accept

#endif  // TRAINMARK_TOOLS_TRAINMARK_ACCEPT_VERDICT_H_
