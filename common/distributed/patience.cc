#include "common/distributed/patience.h"

#include <future>

#include "absl/synchronization/notification.h"
#include "common/base/exceptions.h"
#include "common/distributed/watchdog.h"

namespace trainmark {

absl::Status Patiently(Communicator& side, absl::FunctionRef<absl::Status()> work) {
  if (side.shard().world_size == 1) return work();
  absl::Notification done;
  const auto keep_in_touch = [&] {
    do {
      side.StartMax({!done.WaitForNotificationWithTimeout(absl::Milliseconds(50))});
    } while (side.FinishMax()[0] != 0);
    return absl::OkStatus();
  };
  auto contact = std::async(std::launch::async, [&] { return CatchExceptions(keep_in_touch); });

  absl::Status status = CatchExceptions(work);
  done.Notify();
  // The others need not finish in vain.
  if (!status.ok() && side.watchdog() != nullptr) status = side.watchdog()->End(status);
  status.Update(contact.get());
  return status;
}

}  // namespace trainmark
