#include "common/logging/dllogger.h"

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/time/time.h"

namespace trainmark {
namespace {

// DLLogger writes its times as text.
std::string Line(DlloggerTime time, const Json& fields) {
  Json line = {
      {"timestamp", absl::StrFormat("%.3f", time.now_ms / 1000.0)},
      {"datetime", absl::FormatTime("%Y-%m-%d %H:%M:%E6S", absl::FromUnixMillis(time.now_ms),
                                    absl::UTCTimeZone())},
      {"elapsedtime", absl::StrFormat("%.3f", (time.now_ms - time.start_ms) / 1000.0)}};
  line.update(fields);
  return absl::StrCat("DLLL ", ToText(line), "\n");
}

}  // namespace

std::string FormatDlloggerUnit(DlloggerTime time, std::string_view metric, std::string_view unit) {
  return Line(time, {{"type", "METADATA"},
                     {"metric", metric},
                     {"metadata", {{"unit", unit.empty() ? Json() : Json(unit)}}}});
}

std::string FormatDlloggerData(DlloggerTime time, const Json& step, const Json& data) {
  return Line(time, {{"type", "LOG"}, {"step", step}, {"data", data}});
}

}  // namespace trainmark
