// Writes the log format of NVIDIA's DLLogger, in which each line is "DLLL " and a JSON object. The
// Format functions each return one line, including its line feed.

#ifndef TRAINMARK_COMMON_LOGGING_DLLOGGER_H_
#define TRAINMARK_COMMON_LOGGING_DLLOGGER_H_

#include <cstdint>
#include <string>
#include <string_view>

#include "common/formats/json.h"

namespace trainmark {

// Both times are in milliseconds since 1970.
struct DlloggerTime {
  int64_t start_ms;
  int64_t now_ms;
};

// An empty unit is written as null.
std::string FormatDlloggerUnit(DlloggerTime time, std::string_view metric, std::string_view unit);
std::string FormatDlloggerData(DlloggerTime time, const Json& step, const Json& data);

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_LOGGING_DLLOGGER_H_
