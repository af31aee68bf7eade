#include "common/train/qualify/search.h"

#include <algorithm>
#include <utility>

#include "common/base/status_macros.h"

namespace trainmark::qualify {
namespace {

class Searcher {
 public:
  Searcher(int64_t samples, RunTrial run_trial) : run_trial_(run_trial) {
    verdict_.samples = samples;
  }

  // Adds to verdict_.passed each of `paths` that works together with the paths already there.
  absl::Status AddPaths(PathNames paths) {
    std::erase_if(paths, [&](const std::string& path) { return IsRejected(path); });
    if (paths.empty() || IsRejected(kReferences)) return absl::OkStatus();
    PathNames together = verdict_.passed;
    together.insert(together.end(), paths.begin(), paths.end());
    TM_ASSIGN_OR_RETURN(TrialResult result, Try(together));
    if (!result.failure) {
      verdict_.passed = std::move(result.passed);
      return absl::OkStatus();
    }
    if (!result.failure->path.empty()) {
      Reject(*result.failure);
      return AddPaths(std::move(paths));
    }

    TM_RETURN_IF_ERROR(CheckReferences());
    if (paths.size() == 1 && !IsRejected(kReferences)) {
      Reject({paths[0], result.failure->cause, result.failure->evidence});
      return absl::OkStatus();
    }
    const auto middle = paths.begin() + paths.size() / 2;
    TM_RETURN_IF_ERROR(AddPaths({paths.begin(), middle}));
    return AddPaths({middle, paths.end()});
  }

  const Verdict& verdict() const { return verdict_; }

 private:
  absl::StatusOr<TrialResult> Try(const PathNames& paths) {
    TM_ASSIGN_OR_RETURN(TrialResult result, run_trial_(paths, verdict_.samples));
    if (result.out_of_memory && verdict_.samples > 1) {
      verdict_.samples /= 2;
      return Try(paths);
    }
    for (const Rejection& rejection : result.rejected) Reject(rejection);
    return result;
  }

  // No fast path is to blame if the steps fail with only the references.
  absl::Status CheckReferences() {
    if (std::exchange(references_checked_, true)) return absl::OkStatus();
    TM_ASSIGN_OR_RETURN(const TrialResult result, Try({}));
    if (result.failure) Reject({kReferences, result.failure->cause, result.failure->evidence});
    return absl::OkStatus();
  }

  bool IsRejected(const std::string& path) const {
    return std::ranges::count(verdict_.rejected, path, &Rejection::path) > 0;
  }

  void Reject(const Rejection& rejection) {
    std::erase(verdict_.passed, rejection.path);
    if (!IsRejected(rejection.path)) verdict_.rejected.push_back(rejection);
  }

  RunTrial run_trial_;
  Verdict verdict_;
  bool references_checked_ = false;
};

}  // namespace

absl::StatusOr<Verdict> Search(const PathNames& candidates, int64_t samples, RunTrial run_trial) {
  Searcher searcher(samples, run_trial);
  TM_RETURN_IF_ERROR(searcher.AddPaths(candidates));
  return searcher.verdict();
}

}  // namespace trainmark::qualify
