#include "tools/trainmark/check/runner.h"

#include <algorithm>
#include <atomic>
#include <thread>
#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "absl/synchronization/mutex.h"
#include "common/base/exceptions.h"
#include "common/base/machine.h"
#include "common/base/process.h"
#include "common/base/status_macros.h"

namespace trainmark::cli {
namespace {

absl::StatusOr<Result> RunItem(const Item& item, const RunOptions& options,
                               std::chrono::duration<double> limit) {
  const Path folder = options.folder / absl::StrReplaceAll(item.name, {{"/", "."}});
  TM_RETURN_IF_ERROR(CreateFolder(folder));
  Command command = item.command(folder);
  // OpenMP's threads spin while they wait, so more of them than cores would slow all items down.
  if (options.jobs > 1 && !item.runs_alone) {
    command.environment["OMP_NUM_THREADS"] =
        absl::StrCat(std::max(UsableCores() / options.jobs, 1));
  }
  TM_RETURN_IF_ERROR(
      WriteFileAtomically(folder / "command.txt", absl::StrJoin(command.words, "\n")));
  TM_ASSIGN_OR_RETURN(const ProcessResult ending, RunProcess(command, limit, folder));
  Result result = item.judge(ending, folder);
  result.figures["process_seconds"] = ending.seconds;
  // Include the end of a failed item's log, so that debugging can start from the report alone.
  constexpr size_t kTail = 4000;
  if (result.verdict == Verdict::kFailed) {
    const std::string log = ending.output + ending.errors;
    result.figures["log_tail"] = log.substr(log.size() - std::min(log.size(), kTail));
  }
  return result;
}

}  // namespace

absl::Status RunItems(std::span<const Item> items, const RunOptions& options,
                      std::span<Result> results) {
  const auto deadline = std::chrono::steady_clock::now() + options.time_limit;
  absl::Mutex mutex;
  absl::Status status;
  const auto record = [&](size_t i, Result result) {
    const absl::MutexLock lock(mutex);
    results[i] = std::move(result);
    status.Update(options.on_change(i));
  };
  const auto run = [&](size_t i) {
    if (results[i].verdict == Verdict::kSkipped) return;
    const std::chrono::duration<double> left = deadline - std::chrono::steady_clock::now();
    if (left.count() <= 0)
      return record(i, {Verdict::kNotRun, "no time was left; raise --time_limit"});
    record(i, {Verdict::kRunning});
    const absl::StatusOr<Result> result = CatchExceptions(
        [&] { return RunItem(items[i], options, std::min(left, options.time_limit / 2)); });
    record(i, result.value_or(Result{Verdict::kFailed, std::string(result.status().message())}));
  };
  for (size_t i = 0; i < items.size(); ++i) {
    if (items[i].runs_alone) run(i);
  }
  std::atomic<size_t> next = 0;
  const auto work = [&] {
    for (size_t i = next++; i < items.size(); i = next++) {
      if (!items[i].runs_alone) run(i);
    }
  };
  {
    std::vector<std::jthread> workers(std::min<size_t>(options.jobs, items.size()));
    for (std::jthread& worker : workers) worker = std::jthread(work);
  }
  return status;
}

std::string_view NameOf(Verdict verdict) {
  switch (verdict) {
    case Verdict::kNotRun:
      return "not_run";
    case Verdict::kRunning:
      return "running";
    case Verdict::kPassed:
      return "passed";
    case Verdict::kSkipped:
      return "skipped";
    case Verdict::kFailed:
      return "failed";
  }
}

}  // namespace trainmark::cli
