// MLPerf's log format: one line per event, ":::MLLOG " and a JSON object.

#ifndef TRAINMARK_COMMON_LOGGING_MLLOG_H_
#define TRAINMARK_COMMON_LOGGING_MLLOG_H_

#include <cstdint>
#include <source_location>
#include <string>

#include "common/formats/json.h"

namespace trainmark {

struct MllogEvent {
  enum class Type { kPointInTime, kIntervalStart, kIntervalEnd };

  Type type = Type::kPointInTime;
  std::string key;
  Json value = nullptr;
  Json metadata = Json::object();
  std::source_location source = std::source_location::current();
};

// Returns the line, with its line feed. `time_ms` counts from 1970.
std::string FormatMllogLine(const MllogEvent& event, int64_t time_ms);

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_LOGGING_MLLOG_H_
