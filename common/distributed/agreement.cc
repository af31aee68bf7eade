#include "common/distributed/agreement.h"

#include "common/base/status.h"
#include "common/distributed/blame.h"

namespace trainmark {

absl::Status AllOk(const absl::Status& own, Communicator& communicator) {
  // The lowest rank has the largest of these.
  const auto [rank, ranks] = communicator.shard();
  communicator.StartMax({own.ok() ? 0 : ranks - rank});
  const int first = ranks - communicator.FinishMax()[0];
  if (first == ranks) return absl::OkStatus();
  const std::string text =
      communicator.Broadcast(absl::StrFormat("%c%s", 'A' + own.raw_code(), own.message()), first);
  const absl::Status error(static_cast<absl::StatusCode>(text[0] - 'A'), text.substr(1));
  return Shared(ranks == 1 ? error : At(communicator.meeting().Name(first), error));
}

absl::Status CheckSame(std::string_view what, const std::string& value,
                       Communicator& communicator) {
  const std::string leaders = communicator.Broadcast(value);
  return AllOk(value == leaders
                   ? absl::OkStatus()
                   : BadInput("the ranks disagree on %s: rank 0 has '%s' and this has '%s'", what,
                              leaders, value),
               communicator);
}

}  // namespace trainmark
