// The result of qualifying the fast paths on one card.

#ifndef TRAINMARK_COMMON_TRAIN_QUALIFY_VERDICT_H_
#define TRAINMARK_COMMON_TRAIN_QUALIFY_VERDICT_H_

#include <cstdint>
#include <string>
#include <vector>

#include "absl/strings/str_format.h"
#include "common/formats/json.h"

namespace trainmark::qualify {

using PathNames = std::vector<std::string>;

// Used in place of a path's name when the steps fail even with no fast path.
inline constexpr char kReferences[] = "references";

struct Rejection {
  std::string path;
  std::string cause;  // "wrong", "crash", "hang" or "slower".
  std::string evidence;
};

// A path that the steps never reached is in neither list.
struct Verdict {
  PathNames passed;
  std::vector<Rejection> rejected = {};
  int64_t samples = 0;  // The number of samples in each forward pass of the trial.
};

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Rejection, path, cause, evidence)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Verdict, passed, rejected, samples)

// Timings are noisy, and a short call is mostly overhead. So a path counts as slower only if it
// loses by 20% plus a millisecond.
inline bool IsClearlySlower(double seconds, double reference_seconds) {
  return seconds > 1.2 * reference_seconds + 1e-3;
}

inline Rejection Slower(const std::string& path, double seconds, double reference_seconds) {
  return {path, "slower",
          absl::StrFormat("at best it took %.3g ms, and its reference %.3g ms", 1000 * seconds,
                          1000 * reference_seconds)};
}

}  // namespace trainmark::qualify

#endif  // TRAINMARK_COMMON_TRAIN_QUALIFY_VERDICT_H_
