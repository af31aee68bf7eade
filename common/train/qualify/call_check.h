// Compares each call of a fast path with its reference, on the very tensors that a step gives it.
// Both start from the same operands, so neither rounding in earlier layers nor a different choice
// among tied boxes can pile up, and a fault is found in the path that has it.

#ifndef TRAINMARK_COMMON_TRAIN_QUALIFY_CALL_CHECK_H_
#define TRAINMARK_COMMON_TRAIN_QUALIFY_CALL_CHECK_H_

#include <map>
#include <optional>
#include <string>

#include "common/device/fast_path.h"
#include "common/train/qualify/verdict.h"

namespace trainmark::qualify {

// Turns on exactly these paths, on a GPU or on a CPU that emulates one.
void UseOnly(const Names& paths);

// While it lives, the step itself runs on the references.
class CallCheck {
 public:
  CallCheck(const Names& paths, torch::Device device);
  CallCheck(const CallCheck&) = delete;
  CallCheck& operator=(const CallCheck&) = delete;
  ~CallCheck();

  // Closes a round of calls. A path is slower only if it is so in every round.
  void EndRound();

  // Rejects the slower paths if `judge_speed`, and returns those that were called and are left.
  Names Finish(bool judge_speed);

 private:
  struct Timing {
    double fast = 0;
    double reference = 0;
  };
  struct Record {
    Timing round;
    std::optional<Timing> best_round;
  };

  void Examine(const FastPath& path, const OperatorCall& call);

  const torch::Device device_;
  std::map<std::string, Record> records_;  // Of the paths that have not been rejected.
};

}  // namespace trainmark::qualify

#endif  // TRAINMARK_COMMON_TRAIN_QUALIFY_CALL_CHECK_H_
