#ifndef TRAINMARK_COMMON_DISTRIBUTED_LAUNCH_HOST_LIST_H_
#define TRAINMARK_COMMON_DISTRIBUTED_LAUNCH_HOST_LIST_H_

#include <string>
#include <string_view>

#include "absl/status/statusor.h"

namespace trainmark {

// Returns the first host of a list in Slurm's notation: "gpu03" for "gpu[03-05,09],cpu1", and
// "r1n07" for "r[1-2]n[07-08]".
absl::StatusOr<std::string> FirstHost(std::string_view list);

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_DISTRIBUTED_LAUNCH_HOST_LIST_H_
