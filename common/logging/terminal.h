// Helpers for redrawing a progress bar on a terminal.

#ifndef TRAINMARK_COMMON_LOGGING_TERMINAL_H_
#define TRAINMARK_COMMON_LOGGING_TERMINAL_H_

#include <sys/ioctl.h>
#include <unistd.h>

#include <cstdlib>
#include <string_view>

#include "absl/strings/string_view.h"

namespace trainmark {

// Moves the cursor to the start of the line and erases the line.
inline constexpr std::string_view kClearLine = "\r\x1b[K";

// Returns the width of the terminal behind a file descriptor, or 0 if the descriptor is not a
// terminal that can redraw a line. This includes the terminals without a size that mpirun gives its
// ranks, wherever its own output goes.
inline int TerminalColumns(int descriptor) {
  winsize size = {};
  const bool dumb = absl::NullSafeStringView(std::getenv("TERM")) == "dumb";
  return !dumb && ioctl(descriptor, TIOCGWINSZ, &size) == 0 ? size.ws_col : 0;
}

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_LOGGING_TERMINAL_H_
