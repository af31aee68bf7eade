#include "common/distributed/collectives/agreement.h"

#include "common/base/status.h"
#include "common/distributed/watchdog/blame.h"

namespace trainmark {

absl::Status AllOk(const absl::Status& own, Communicator& communicator) {
  // Ranks are counted backwards, so that the maximum picks the lowest rank that failed.
  const auto [rank, ranks] = communicator.shard();
  const int first = ranks - communicator.Max({own.ok() ? 0 : ranks - rank})[0];
  if (first == ranks) return absl::OkStatus();
  const std::string text =
      communicator.Broadcast(absl::StrFormat("%c%s", 'A' + own.raw_code(), own.message()), first);
  const absl::Status error(static_cast<absl::StatusCode>(text[0] - 'A'), text.substr(1));
  return MarkShared(ranks == 1 ? error : At(communicator.rendezvous().Name(first), error));
}

absl::Status CheckSame(std::string_view what, const std::string& value,
                       Communicator& communicator) {
  const std::string on_rank_0 = communicator.Broadcast(value);
  return AllOk(value == on_rank_0
                   ? absl::OkStatus()
                   : BadInput("the ranks disagree on %s: rank 0 has '%s' and this has '%s'", what,
                              on_rank_0, value),
               communicator);
}

}  // namespace trainmark
