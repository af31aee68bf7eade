// Reads MLPerf's logs, whoever wrote them.

#ifndef TRAINMARK_TOOLS_TRAINMARK_RESULTS_LOG_H_
#define TRAINMARK_TOOLS_TRAINMARK_RESULTS_LOG_H_

#include <string>
#include <string_view>
#include <vector>

#include "common/formats/json.h"

namespace trainmark::cli {

struct LogEvent {
  std::string key;
  double time_ms;
  Json value;
  Json metadata;  // An object.
};

struct Log {
  // Lines without ":::MLLOG " are passed over, and so is what stands before it.
  static Log Parse(std::string_view text);

  // The first value of each key.
  Json Values() const;
  // That of a key if it is text, or else nothing.
  std::string Text(std::string_view key) const;

  std::vector<LogEvent> events;
  std::string damage;  // The first line that cannot be read, and why; or nothing.
};

}  // namespace trainmark::cli

#endif  // TRAINMARK_TOOLS_TRAINMARK_RESULTS_LOG_H_
