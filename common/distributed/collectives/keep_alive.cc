#include "common/distributed/collectives/keep_alive.h"

#include <future>

#include "absl/synchronization/notification.h"
#include "common/base/exceptions.h"
#include "common/distributed/watchdog/watchdog.h"

namespace trainmark {

absl::Status RunWithKeepAlive(Communicator& side, absl::FunctionRef<absl::Status()> work) {
  if (side.shard().world_size == 1) return work();
  absl::Notification done;
  const auto exchange_heartbeats = [&] {
    for (bool any_busy = true; any_busy;) {
      any_busy = side.Max({!done.WaitForNotificationWithTimeout(absl::Milliseconds(50))})[0] != 0;
    }
    return absl::OkStatus();
  };
  auto heartbeats =
      std::async(std::launch::async, [&] { return CatchExceptions(exchange_heartbeats); });

  absl::Status status = CatchExceptions(work);
  done.Notify();
  // End the job now, so that the other ranks do not finish their work in vain.
  if (!status.ok() && side.watchdog() != nullptr) status = side.watchdog()->End(status);
  status.Update(heartbeats.get());
  return status;
}

}  // namespace trainmark
