// A bitmap font of 3x5 dots, for captions on pictures.

#ifndef TRAINMARK_WORKLOADS_MASKRCNN_EVAL_FONT_H_
#define TRAINMARK_WORKLOADS_MASKRCNN_EVAL_FONT_H_

#include <string_view>

#include "absl/functional/function_ref.h"

namespace trainmark::maskrcnn {

// The size of one character in dots, including the gap to its right.
inline constexpr int kLetterWidth = 4;
inline constexpr int kLetterHeight = 5;

// Calls `visit` for each dot of `text` in capitals, with coordinates from the text's top left
// corner. A character other than an ASCII letter, a digit or one of " .-_" is drawn as a question
// mark.
void ForEachDot(std::string_view text, absl::FunctionRef<void(int x, int y)> visit);

}  // namespace trainmark::maskrcnn

#endif  // TRAINMARK_WORKLOADS_MASKRCNN_EVAL_FONT_H_
