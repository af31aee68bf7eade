// The exit codes of a workload's program. docs/running.md lists them for users.

#ifndef TRAINMARK_COMMON_BASE_EXIT_CODE_H_
#define TRAINMARK_COMMON_BASE_EXIT_CODE_H_

namespace trainmark {

enum class ExitCode {
  kDone = 0,
  kFailure = 1,
  kBadInput = 2,
  kTargetMissed = 3,
  kInterrupted = 75
};

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_BASE_EXIT_CODE_H_
