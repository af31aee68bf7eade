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
  Json figures = {};
};

// One process of the GPU check.
struct Item {
  std::string name;
  // Both are given a new folder that is the item's own.
  std::function<Command(const Path& folder)> command;
  // Called once the process has ended, however it did.
  std::function<Result(const Ending&, const Path& folder)> judge;
  bool runs_alone = false;  // Before the others, since it measures speed.
};

inline Result FailureOf(const Ending& ending) {
  return {Verdict::kFailed, ending.failure + ": " + LastWords(ending)};
}

}  // namespace trainmark::cli

#endif  // TRAINMARK_TOOLS_TRAINMARK_CHECK_ITEM_H_
