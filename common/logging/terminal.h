#ifndef TRAINMARK_COMMON_LOGGING_TERMINAL_H_
#define TRAINMARK_COMMON_LOGGING_TERMINAL_H_

#include <sys/ioctl.h>
#include <unistd.h>

#include <cstdlib>
#include <string_view>

#include "absl/strings/string_view.h"

namespace trainmark {

// Returns to the start of the line and empties it.
inline constexpr std::string_view kClearLine = "\r\x1b[K";

// The width of the terminal behind a file descriptor, or 0 if it is none that can redraw a line.
// mpirun gives its ranks terminals that have no size, wherever its own output goes.
inline int TerminalColumns(int descriptor) {
  winsize size = {};
  const bool dumb = absl::NullSafeStringView(std::getenv("TERM")) == "dumb";
  return !dumb && ioctl(descriptor, TIOCGWINSZ, &size) == 0 ? size.ws_col : 0;
}

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_LOGGING_TERMINAL_H_
