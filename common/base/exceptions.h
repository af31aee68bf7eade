// The boundary between code that throws, such as LibTorch, and code that returns absl::Status.

#ifndef TRAINMARK_COMMON_BASE_EXCEPTIONS_H_
#define TRAINMARK_COMMON_BASE_EXCEPTIONS_H_

#include <exception>
#include <new>
#include <string_view>

#include "absl/status/status.h"

namespace trainmark {

// Calls `function`, which returns a Status or a StatusOr, and converts any std::exception into an
// error status, without LibTorch's stack trace. Call this at the top level of a thread's work, so
// that the code below it need not catch.
template <typename Function>
auto CatchExceptions(Function function) -> decltype(function()) {
  try {
    return function();
  } catch (const std::bad_alloc&) {
    return absl::ResourceExhaustedError("out of memory");
  } catch (const std::exception& error) {
    const std::string_view message = error.what();
    return absl::InternalError(message.substr(0, message.find("\nException raised from")));
  }
}

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_BASE_EXCEPTIONS_H_
