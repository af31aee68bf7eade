#include "common/logging/mllog.h"

#include <array>

#include "absl/strings/str_format.h"
#include "absl/strings/str_replace.h"

namespace trainmark {

namespace {

// MLPerf's tools search whole lines for the prefix and for some keys, so user-supplied text must
// not contain those strings literally. Writing one character as a JSON escape hides each string
// without changing the value.
std::string ValueText(const Json& value) {
  return absl::StrReplaceAll(ToText(value), {{":::MLLOG", R"(:::\u004dLLOG)"},
                                             {"eval_", R"(eval\u005f)"},
                                             {"global_batch_size", R"(\u0067lobal_batch_size)"},
                                             {"submission_", R"(submission\u005f)"}});
}

}  // namespace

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
                         ValueText(event.value), metadata);
}

}  // namespace trainmark
