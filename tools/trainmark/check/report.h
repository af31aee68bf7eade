// Formats the results of `trainmark check` for the console and for report.json, which
// docs/formats.md describes.

#ifndef TRAINMARK_TOOLS_TRAINMARK_CHECK_REPORT_H_
#define TRAINMARK_TOOLS_TRAINMARK_CHECK_REPORT_H_

#include <span>
#include <string>

#include "common/formats/json.h"
#include "tools/trainmark/check/item.h"

namespace trainmark::cli {

inline constexpr int kCheckReportFormatVersion = 1;

// Returns "failed" if any item failed, "passed" if at least one passed and the rest were skipped,
// and "unfinished" otherwise.
std::string OverallVerdict(std::span<const Result> results);

Json ToJson(std::span<const Item> items, std::span<const Result> results);

std::string DescribeItem(const Item& item, const Result& result);
std::string DescribeTotals(std::span<const Result> results);
// Takes what CompareSpeeds returns.
std::string DescribeSpeeds(const Json& comparison);

}  // namespace trainmark::cli

#endif  // TRAINMARK_TOOLS_TRAINMARK_CHECK_REPORT_H_
