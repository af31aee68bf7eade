// An item is one test or timing of `trainmark check`. Each runs in a process of its own.

#ifndef TRAINMARK_TOOLS_TRAINMARK_CHECK_ITEM_H_
#define TRAINMARK_TOOLS_TRAINMARK_CHECK_ITEM_H_

#include <functional>
#include <string>

#include "common/base/files.h"
#include "common/base/process.h"
#include "common/formats/json.h"

namespace trainmark::cli {

enum class Verdict { kNotRun, kRunning, kPassed, kSkipped, kFailed };

struct Result {
  Verdict verdict = Verdict::kNotRun;
  std::string detail = {};
  Json figures = {};  // Measurements and other data for report.json.
};

struct Item {
  std::string name;
  // `command` and `judge` both receive a new folder that belongs to this item.
  std::function<Command(const Path& folder)> command;
  // Called after the process has ended, whether or not it succeeded.
  std::function<Result(const ProcessResult&, const Path& folder)> judge;
  // If true, the item runs by itself before the others, because it measures speed.
  bool runs_alone = false;
};

inline Result FailureOf(const ProcessResult& ending) {
  return {Verdict::kFailed, ending.failure + ": " + LastOutputLine(ending)};
}

}  // namespace trainmark::cli

#endif  // TRAINMARK_TOOLS_TRAINMARK_CHECK_ITEM_H_
