#include "tools/trainmark/check/report.h"

#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/str_format.h"
#include "tools/trainmark/check/runner.h"

namespace trainmark::cli {
namespace {

int Count(std::span<const Result> results, Verdict verdict) {
  return std::ranges::count(results, verdict, &Result::verdict);
}

}  // namespace

std::string OverallVerdict(std::span<const Result> results) {
  if (Count(results, Verdict::kFailed) > 0) return "failed";
  const int passed = Count(results, Verdict::kPassed);
  const bool all = passed + Count(results, Verdict::kSkipped) == std::ssize(results);
  return all && passed > 0 ? "passed" : "unfinished";
}

Json ToJson(std::span<const Item> items, std::span<const Result> results) {
  Json json = Json::array();
  for (size_t i = 0; i < items.size(); ++i) {
    json.push_back({{"name", items[i].name},
                    {"verdict", NameOf(results[i].verdict)},
                    {"detail", results[i].detail},
                    {"figures", results[i].figures}});
  }
  return json;
}

std::string DescribeItem(const Item& item, const Result& result) {
  const double seconds =
      result.figures.is_object() ? result.figures.value("process_seconds", 0.0) : 0;
  std::string line = absl::StrFormat("%-8s%5.1f s  %s  %.300s", NameOf(result.verdict), seconds,
                                     item.name, result.detail);
  absl::StripTrailingAsciiWhitespace(&line);
  return line + "\n";
}

std::string DescribeTotals(std::span<const Result> results) {
  return absl::StrFormat("%d passed, %d failed, %d skipped, %d not run\n",
                         Count(results, Verdict::kPassed), Count(results, Verdict::kFailed),
                         Count(results, Verdict::kSkipped), Count(results, Verdict::kNotRun));
}

std::string DescribeSpeeds(const Json& comparison) {
  if (comparison.is_null()) return "";
  std::string text;
  for (const auto& [name, ratio] : comparison["ratios"].items()) {
    absl::StrAppendFormat(&text, "%s is %.2fx as fast as the fastest peer%s, %s\n", name,
                          ratio.get<double>(), comparison["all_peers_ran"] ? "" : " that ran",
                          comparison["fastest_peer"].get<std::string>());
  }
  return text;
}

}  // namespace trainmark::cli
