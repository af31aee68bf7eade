// Compares each call of a fast path with its reference, on the tensors that a real step passes to
// it. Both start from the same operands, so differences cannot accumulate from rounding in earlier
// layers or from ties between boxes, and a fault is blamed on the path that has it.

#ifndef TRAINMARK_COMMON_TRAIN_QUALIFY_CALL_CHECK_H_
#define TRAINMARK_COMMON_TRAIN_QUALIFY_CALL_CHECK_H_

#include <map>
#include <optional>
#include <string>

#include "common/device/fast_path.h"
#include "common/train/qualify/verdict.h"

namespace trainmark::qualify {

// Turns these fast paths on and all others off, on a GPU or on a CPU that emulates one.
void EnableOnlyPaths(const PathNames& paths);

// While a CallCheck exists, the step itself runs on the references, and each call of one of `paths`
// is repeated on the side for comparison.
class CallCheck {
 public:
  CallCheck(const PathNames& paths, torch::Device device);
  CallCheck(const CallCheck&) = delete;
  CallCheck& operator=(const CallCheck&) = delete;
  ~CallCheck();

  // Ends a round of timed calls. A path counts as slower only if it is slower in every round.
  void EndRound();

  // Rejects the slower paths if `judge_speed` is true. Returns the paths that were called and not
  // rejected.
  PathNames Finish(bool judge_speed);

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
  std::map<std::string, Record> records_;  // Only the paths that have not been rejected.
};

}  // namespace trainmark::qualify

#endif  // TRAINMARK_COMMON_TRAIN_QUALIFY_CALL_CHECK_H_
