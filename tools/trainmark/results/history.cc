#include "tools/trainmark/results/history.h"

#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "common/base/status.h"
#include "common/base/status_macros.h"
#include "common/formats/json_parser.h"
#include "common/formats/run_files.h"
#include "tools/trainmark/results/facts.h"

namespace trainmark::cli {
namespace {

History FromLog(const Run& run) {
  History history;
  for (const LogEvent& event : run.log.events) {
    if (event.key != "eval_accuracy") continue;
    const Json parts = event.value.is_object() ? event.value : Json{{"accuracy", event.value}};
    for (const auto& [name, value] : parts.items()) {
      if (!value.is_number()) continue;
      history["eval." + name].push_back({0, (event.time_ms - run.start_ms) / 1000, value});
    }
  }
  return history;
}

// Drops the readings after `step`, since a run that resumes there repeats those steps. Returns the
// time of the last reading that is left.
double Rewind(int64_t step, History& history) {
  double seconds = 0;
  for (auto& [name, readings] : history) {
    std::erase_if(readings, [&](const Reading& reading) { return reading.step > step; });
    if (!readings.empty()) seconds = std::max(seconds, readings.back().seconds);
  }
  return seconds;
}

}  // namespace

absl::StatusOr<History> ReadHistory(const Run& run) {
  const Path file = run.path / kMetricsFile;
  if (!Exists(file)) return FromLog(run);
  TM_ASSIGN_OR_RETURN(const std::string text, ReadTextFile(file));
  // A run that was killed may leave half a line.
  const std::string_view whole = std::string_view(text).substr(0, text.rfind('\n') + 1);
  History history;
  double origin = 0;
  int number = 0;
  for (const std::string_view line : absl::StrSplit(whole, '\n')) {
    ++number;
    if (absl::StripAsciiWhitespace(line).empty()) continue;
    absl::StatusOr<Json> parsed = ParseJsonObject(absl::StripPrefix(line, "DLLL "));
    if (!parsed.ok()) {
      return BadInput("line %d of %s is damaged: %s", number, file.string(),
                      parsed.status().message());
    }
    Json& entry = *parsed;
    const Json place = entry["step"];
    if (place == "PARAMETER") origin = Rewind(entry["data"].value("resumed_from_step", 0), history);
    double seconds = 0;
    if (place.size() != 2 || !absl::SimpleAtod(ToPlainText(entry["elapsedtime"]), &seconds))
      continue;
    for (const auto& [name, value] : entry["data"].items()) {
      if (value.is_number()) history[name].push_back({place[1], origin + seconds, value});
    }
  }
  return history;
}

std::vector<double> ValuesOf(const History& history, const std::string& name) {
  if (!history.contains(name)) return {};
  std::vector<double> values(history.at(name).size());
  std::ranges::transform(history.at(name), values.begin(), &Reading::value);
  return values;
}

}  // namespace trainmark::cli
