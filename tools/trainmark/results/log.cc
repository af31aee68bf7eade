#include "tools/trainmark/results/log.h"

#include <algorithm>
#include <utility>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "common/formats/json_parser.h"

namespace trainmark::cli {

Log Log::Parse(std::string_view text) {
  constexpr std::string_view kMark = ":::MLLOG ";
  Log log;
  int number = 0;
  for (const std::string_view line :
       absl::StrSplit(text, absl::StrContains(text, '\n') ? '\n' : '\r')) {
    ++number;
    const size_t mark = line.rfind(kMark);
    if (mark == std::string_view::npos) continue;
    // Python writes NaN and Infinity, which are not valid JSON.
    const std::string strict = absl::StrReplaceAll(
        line.substr(mark + kMark.size()),
        {{": NaN", ": null"}, {": Infinity", ": null"}, {": -Infinity", ": null"}});
    const absl::StatusOr<Json> parsed = ParseJsonObject(strict);
    Json event = parsed.value_or(Json::object());
    if (event["key"].is_string() && event["time_ms"].is_number()) {
      Json metadata = event["metadata"].is_object() ? event["metadata"] : Json::object();
      log.events.push_back({event["key"], event["time_ms"], event["value"], std::move(metadata)});
    } else if (log.parse_error.empty()) {
      log.parse_error =
          absl::StrCat("line ", number, " of its log is damaged: ",
                       parsed.ok() ? "it lacks a key or a time" : parsed.status().message());
    }
  }
  return log;
}

Json Log::Values() const {
  Json values = Json::object();
  for (const LogEvent& event : events) {
    if (!values.contains(event.key)) values[event.key] = event.value;
  }
  return values;
}

std::string Log::Text(std::string_view key) const {
  const auto event = std::ranges::find(events, key, &LogEvent::key);
  return event != events.end() && event->value.is_string() ? event->value : "";
}

}  // namespace trainmark::cli
