// Runs a function repeatedly in the background.

#ifndef TRAINMARK_COMMON_BASE_PERIODIC_H_
#define TRAINMARK_COMMON_BASE_PERIODIC_H_

#include <chrono>
#include <condition_variable>
#include <functional>
#include <mutex>
#include <thread>
#include <utility>

namespace trainmark {

// Calls `function` on a dedicated thread, sleeping for `pause` before each call, until this object
// is destroyed. The destructor waits for a call in progress, but interrupts the sleep.
class PeriodicTask {
 public:
  PeriodicTask(std::chrono::duration<double> pause, std::function<void()> function)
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
