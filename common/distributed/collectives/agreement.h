// Collectives that turn a failure on one rank into the same failure on every rank, so that no rank
// is left waiting for one that has returned early.
//
//   TM_RETURN_IF_ERROR(AllOk(WriteOwnShard(), communicator));

#ifndef TRAINMARK_COMMON_DISTRIBUTED_COLLECTIVES_AGREEMENT_H_
#define TRAINMARK_COMMON_DISTRIBUTED_COLLECTIVES_AGREEMENT_H_

#include <string>
#include <string_view>

#include "absl/status/status.h"
#include "common/distributed/collectives/communicator.h"

namespace trainmark {

// Collective. Returns OK if `own` is OK on every rank, and otherwise the error of the lowest rank
// that failed. With several ranks, the message starts with that rank and its host.
absl::Status AllOk(const absl::Status& own, Communicator& communicator);

// Collective. Checks that `value` is the same on every rank as on rank 0. If it is not, all ranks
// return a bad-input error that names `what`, a rank that differs, and both values.
absl::Status CheckSame(std::string_view what, const std::string& value, Communicator& communicator);

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_DISTRIBUTED_COLLECTIVES_AGREEMENT_H_
