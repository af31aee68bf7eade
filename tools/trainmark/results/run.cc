#include "tools/trainmark/results/run.h"

#include <algorithm>
#include <map>
#include <memory>

#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "common/base/secrets.h"
#include "common/base/status.h"
#include "common/base/status_macros.h"
#include "common/formats/json_parser.h"
#include "common/formats/run_files.h"
#include "tools/trainmark/results/rules.h"

namespace trainmark::cli {
namespace {

bool IsStart(const LogEvent& event) { return event.key == "run_start"; }

// Sets the run's `start_ms`, `seconds` and `failure` from its log. Several ranks may each log a
// start and a stop. Like MLPerf's summarizer, this takes the first stop and the last start before
// it.
void SetTimeToTrain(Run& run) {
  const LogEvent* start = nullptr;
  for (const LogEvent& event : run.log.events) {
    if (IsStart(event)) run.start_ms = (start = &event)->time_ms;
    if (event.key != "run_stop" || start == nullptr) continue;
    run.seconds = (event.time_ms - start->time_ms) / 1000;
    const Json status = event.metadata.value("status", Json());
    if (*run.seconds < 0) {
      run.failure = "its run_stop is earlier than its run_start";
    } else if (!absl::EqualsIgnoreCase(ToText(status), "\"success\"")) {
      run.failure = "its run_stop has the status " + ToText(status);
    } else if (std::any_of(&event, std::to_address(run.log.events.cend()), IsStart)) {
      run.failure = "its log holds more than one run";
    } else if (!run.log.parse_error.empty()) {
      run.failure = run.log.parse_error;
    }
    return;
  }
  run.failure = run.log.events.empty()
                    ? "it has no line of an MLPerf log"
                    : absl::StrCat("its log is cut off before ", start ? "run_stop" : "run_start");
}

}  // namespace

absl::StatusOr<Json> ReadRecord(const Path& file) {
  if (!Exists(file)) return Json::object();
  TM_ASSIGN_OR_RETURN(const std::string text, ReadTextFile(file));
  absl::StatusOr<Json> parsed = ParseJsonObject(text);
  TM_RETURN_IF_ERROR(At(file.string() + " is damaged", parsed.status()));
  Json record = *std::move(parsed);
  const Json version = record.value("format_version", Json(0));
  if (!version.is_number()) return BadInput("%s: its format_version is no number", file.string());
  if (version > kRunFolderFormatVersion) {
    return BadInput("%s has format version %s; it needs a newer Trainmark", file.string(),
                    ToText(version));
  }
  return record;
}

Json ListSettings(std::string_view config_text) {
  Json settings = Json::object();
  std::vector<std::string> sections = {""};
  std::map<std::string, int> repeats;
  for (std::string_view line : absl::StrSplit(config_text, '\n')) {
    line = absl::StripAsciiWhitespace(line);
    if (line.starts_with('#')) continue;
    if (const size_t colon = line.find(": "); colon != std::string_view::npos) {
      settings[absl::StrCat(sections.back(), line.substr(0, colon))] = line.substr(colon + 2);
    } else if (absl::ConsumeSuffix(&line, " {")) {
      const std::string section = absl::StrCat(sections.back(), line);
      const int index = repeats[section]++;
      sections.push_back(index == 0 ? section + "." : absl::StrCat(section, "[", index, "]."));
    } else if (line == "}" && sections.size() > 1) {
      sections.pop_back();
    }
  }
  return settings;
}

std::string WithoutCredentials(std::string_view config_text) {
  std::vector<std::string> lines = absl::StrSplit(config_text, '\n');
  for (std::string& line : lines) {
    std::string_view quoted = absl::StripAsciiWhitespace(line);
    std::string mirror;
    if (absl::ConsumePrefix(&quoted, "mirror: \"") && absl::ConsumeSuffix(&quoted, "\"") &&
        absl::CUnescape(quoted, &mirror) && HideRemoteSecrets(mirror) != mirror) {
      line = absl::StrCat("  mirror: \"", absl::CEscape(HideRemoteSecrets(mirror)), "\"");
    }
  }
  return absl::StrJoin(lines, "\n");
}

absl::StatusOr<Run> Run::Read(const Path& path) {
  Run run = {path, IsFolder(path) ? path / kMllogFile : path};
  TM_ASSIGN_OR_RETURN(const std::string text, Exists(run.log_file) ? ReadFile(run.log_file) : "");
  run.log = Log::Parse(text);
  run.benchmark = run.log.Text("submission_benchmark");
  SetTimeToTrain(run);
  if (!run.has_folder()) return run;
  TM_ASSIGN_OR_RETURN(run.summary, ReadRecord(path / kSummaryFile));
  TM_ASSIGN_OR_RETURN(run.environment, ReadRecord(path / kEnvironmentFile));
  TM_ASSIGN_OR_RETURN(const std::string config, ReadTextFile(path / kConfigFile));
  run.settings = ListSettings(WithoutCredentials(config));
  // The first release recorded every environment variable with certain prefixes, which may include
  // secrets.
  const Json recorded = run.environment.value("variables", Json::object());
  for (const auto& [name, value] : recorded.items()) {
    if (IsSafeToRecord(name)) {
      run.environment["variables"][name] = HideUrlPasswords(value.get<std::string>());
    } else {
      run.environment["variables"].erase(name);
    }
  }
  if (run.summary.value("resumed_from_step", Json(0)) != 0) {
    run.failure = "it was resumed, so its log times only a part of it";
  }
  return run;
}

std::optional<bool> Run::eligible() const {
  if (!has_folder() && ineligible_because().empty()) return std::nullopt;
  return summary.value("scored", Json()) == true;
}

std::vector<std::string> Run::ineligible_because() const {
  if (!has_folder())
    return official != nullptr && HasWrongSampleCounts(*official, log)
               ? std::vector<std::string>{"the data is not the benchmark's"}
               : std::vector<std::string>();
  if (summary.empty()) return {"it has no summary"};
  return summary.value("unscored_because", std::vector<std::string>());
}

}  // namespace trainmark::cli
