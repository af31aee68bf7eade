#ifndef TRAINMARK_COMMON_BASE_PERIODIC_H_
#define TRAINMARK_COMMON_BASE_PERIODIC_H_

#include <chrono>
#include <condition_variable>
#include <functional>
#include <mutex>
#include <thread>
#include <utility>

namespace trainmark {

// Calls a function on a thread of its own, with a pause before each call, until it is destroyed.
// Destruction waits for a call that has begun, but not for the pause.
class Periodic {
 public:
  Periodic(std::chrono::duration<double> pause, std::function<void()> function)
      : thread_([pause, function = std::move(function)](const std::stop_token& stop) {
          std::mutex mutex;
          std::unique_lock lock(mutex);
          std::condition_variable_any alarm;
          while (!alarm.wait_for(lock, stop, pause, [&] { return stop.stop_requested(); })) {
            function();
          }
        }) {}

 private:
  std::jthread thread_;
};

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_BASE_PERIODIC_H_
