#include "tools/trainmark/check/speed_items.h"

#include <chrono>
#include <optional>

#include "absl/strings/match.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_split.h"
#include "common/base/status.h"
#include "common/base/status_macros.h"
#include "common/formats/json_parser.h"

namespace trainmark::cli {
namespace {

Result JudgeTiming(const ProcessResult& ending, const Path& /*folder*/) {
  if (!ending.failure.empty()) return FailureOf(ending);
  Json figures = ParseJson(LastOutputLine({.output = ending.output})).value_or(nullptr);
  if (!figures.is_object() || !figures["samples_per_second"].is_number()) {
    return {Verdict::kFailed, "it printed no speed"};
  }
  return {Verdict::kPassed,
          absl::StrFormat(
              "%.2f samples/s%s", figures["samples_per_second"].get<double>(),
              figures.contains("version") ? " in PyTorch " + figures.value("version", "") : ""),
          figures};
}

}  // namespace

absl::StatusOr<std::vector<Item>> SpeedItems(const Command& script) {
  TM_ASSIGN_OR_RETURN(const ProcessResult list,
                      RunProcess(script.With({"--list"}), std::chrono::minutes(2)));
  if (!list.failure.empty()) {
    return BadInput("the benchmark does not run under %s: %s", script.words[0],
                    FailureOf(list).detail);
  }
  if (absl::StrContains(list.output, ' ')) return BadInput("the benchmark says:\n%s", list.output);
  std::vector<Item> items;
  for (const std::string_view line : absl::StrSplit(list.output, '\n', absl::SkipEmpty())) {
    const std::string name(line);
    items.push_back(
        {name, [=](const Path&) { return script.With({"--only=" + name}); }, JudgeTiming});
  }
  return items;
}

Json CompareSpeeds(std::span<const Item> items, std::span<const Result> results) {
  const auto ours = [&](size_t i) { return items[i].name.starts_with("trainmark"); };
  const auto timed = [&](size_t i) { return results[i].verdict == Verdict::kPassed; };
  const auto speed = [&](size_t i) -> double { return results[i].figures["samples_per_second"]; };
  std::optional<size_t> best;
  bool all_ran = true;
  for (size_t i = 0; i < items.size(); ++i) {
    if (ours(i)) continue;
    all_ran &= timed(i);
    if (timed(i) && (!best || speed(i) > speed(*best))) best = i;
  }
  if (!best) return nullptr;
  Json ratios = Json::object();
  for (size_t i = 0; i < items.size(); ++i) {
    if (ours(i) && timed(i)) ratios[items[i].name] = speed(i) / speed(*best);
  }
  return {{"fastest_peer", items[*best].name}, {"all_peers_ran", all_ran}, {"ratios", ratios}};
}

}  // namespace trainmark::cli
