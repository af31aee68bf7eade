// Parses MLPerf logs, from Trainmark or from any other implementation.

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
  // Ignores lines without the marker ":::MLLOG ", and any text before the marker.
  static Log Parse(std::string_view text);

  // Returns an object with the first value of each key.
  Json Values() const;
  // Returns the first value of `key` if that is a string, and otherwise an empty string.
  std::string Text(std::string_view key) const;

  std::vector<LogEvent> events;
  // Which line was the first that could not be parsed, and why. Empty if all were parsed.
  std::string parse_error;
};

}  // namespace trainmark::cli

#endif  // TRAINMARK_TOOLS_TRAINMARK_RESULTS_LOG_H_
