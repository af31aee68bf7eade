// Collectives after which all ranks fail, or none does. So no rank is left waiting for another.

#ifndef TRAINMARK_COMMON_DISTRIBUTED_AGREEMENT_H_
#define TRAINMARK_COMMON_DISTRIBUTED_AGREEMENT_H_

#include <string>
#include <string_view>

#include "absl/status/status.h"
#include "common/distributed/communicator.h"

namespace trainmark {

// The error of the lowest rank that has one. Among several ranks, it names that one.
absl::Status AllOk(const absl::Status& own, Communicator& communicator);

// Bad input, naming `what`, a rank and both values, unless every rank has the leader's `value`.
absl::Status CheckSame(std::string_view what, const std::string& value, Communicator& communicator);

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_DISTRIBUTED_AGREEMENT_H_
