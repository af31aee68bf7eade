#include "common/logging/mllog.h"

#include <array>

#include "absl/strings/str_format.h"

namespace trainmark {

std::string FormatMllogLine(const MllogEvent& event, int64_t time_ms) {
  constexpr std::array kTypeNames = {"POINT_IN_TIME", "INTERVAL_START", "INTERVAL_END"};
  std::string metadata = absl::StrFormat(R"("file": %s, "lineno": %d)",
                                         ToText(event.source.file_name()), event.source.line());
  for (const auto& [name, value] : event.metadata.items()) {
    absl::StrAppendFormat(&metadata, ", %s: %s", ToText(name), ToText(value));
  }
  // Spaced as MLCommons' own logger writes it, since people search these logs as text.
  return absl::StrFormat(R"(:::MLLOG {"namespace": "", "time_ms": %d, "event_type": "%s", )"
                         R"("key": %s, "value": %s, "metadata": {%s}})"
                         "\n",
                         time_ms, kTypeNames[static_cast<int>(event.type)], ToText(event.key),
                         ToText(event.value), metadata);
}

}  // namespace trainmark
