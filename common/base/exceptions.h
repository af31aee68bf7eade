#ifndef TRAINMARK_COMMON_BASE_EXCEPTIONS_H_
#define TRAINMARK_COMMON_BASE_EXCEPTIONS_H_

#include <exception>
#include <new>
#include <string_view>

#include "absl/status/status.h"

namespace trainmark {

// Calls a function that returns a Status or a StatusOr, and turns what LibTorch throws into a
// failure. It belongs at the top of a thread's work; no other code catches.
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
