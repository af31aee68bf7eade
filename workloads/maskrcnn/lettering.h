#ifndef TRAINMARK_WORKLOADS_MASKRCNN_LETTERING_H_
#define TRAINMARK_WORKLOADS_MASKRCNN_LETTERING_H_

#include <string_view>

#include "absl/functional/function_ref.h"

namespace trainmark::maskrcnn {

// The room for one character, in dots.
inline constexpr int kLetterWidth = 4;
inline constexpr int kLetterHeight = 5;

// Visits the dots of `text` in capitals, from its top left corner. What is not an ASCII letter, a
// digit or one of " .-_" shows as a question mark.
void ForEachDot(std::string_view text, absl::FunctionRef<void(int x, int y)> visit);

}  // namespace trainmark::maskrcnn

#endif  // TRAINMARK_WORKLOADS_MASKRCNN_LETTERING_H_
