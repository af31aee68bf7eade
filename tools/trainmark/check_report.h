// What the GPU check tells: lines on the console, and report.json, which docs/formats.md describes.

#ifndef TRAINMARK_TOOLS_TRAINMARK_CHECK_REPORT_H_
#define TRAINMARK_TOOLS_TRAINMARK_CHECK_REPORT_H_

#include <span>
#include <string>

#include "common/formats/json.h"
#include "tools/trainmark/check_item.h"

namespace trainmark::cli {

inline constexpr int kCheckReportFormatVersion = 1;

// "passed" once at least one has and the others were skipped; else "failed" or "unfinished".
std::string Overall(std::span<const Result> results);

Json ToJson(std::span<const Item> items, std::span<const Result> results);

std::string DescribeItem(const Item& item, const Result& result);
std::string DescribeTotals(std::span<const Result> results);
// Takes what CompareSpeeds returns.
std::string DescribeSpeeds(const Json& comparison);

}  // namespace trainmark::cli

#endif  // TRAINMARK_TOOLS_TRAINMARK_CHECK_REPORT_H_
