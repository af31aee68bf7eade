#include "workloads/dlrm/data/columns.h"

#include <algorithm>
#include <map>
#include <optional>

#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "common/base/status.h"
#include "workloads/dlrm/data/row.h"

namespace trainmark::dlrm {
namespace {

constexpr std::string_view kLabelNames[] = {"label", "labels", "click", "clicked", "target", "y"};
// What Kaggle, pandas and R call a column that only numbers the rows.
constexpr std::string_view kIndexNames[] = {"", "id", "index", "unnamed: 0", "row_id"};

bool IsNamed(std::string_view name, std::span<const std::string_view> choices) {
  return std::ranges::count(choices, absl::AsciiStrToLower(name)) > 0;
}

// Maps the number at the end of each name to the column's position.
using NumberedColumns = std::multimap<int, int>;

bool IsSeriesOf(int size, const NumberedColumns& columns) {
  const auto skips = [](const auto& a, const auto& b) { return b.first - a.first != 1; };
  return std::ssize(columns) == size && std::ranges::adjacent_find(columns, skips) == columns.end();
}

}  // namespace

absl::StatusOr<std::vector<int>> FindColumns(std::span<const std::string_view> names) {
  std::map<std::string_view, NumberedColumns> by_stem;
  for (int i = 0; i < std::ssize(names); ++i) {
    const size_t digits = names[i].find_last_not_of("0123456789") + 1;
    if (int number = 0; absl::SimpleAtoi(names[i].substr(digits), &number)) {
      by_stem[names[i].substr(0, digits)].emplace(number, i);
    }
  }
  std::vector<int> positions;
  for (const int size : {kDenseFeatures, kTables}) {
    std::optional<std::string_view> found;
    for (const auto& [stem, columns] : by_stem) {
      if (!IsSeriesOf(size, columns)) continue;
      if (found)
        return BadInput("both '%s<n>' and '%s<n>' name %d columns; keep one set", *found, stem,
                        size);
      found = stem;
      for (const auto& [number, position] : columns) positions.push_back(position);
    }
    if (!found) return std::vector<int>();
  }
  std::vector<int> labels;
  std::vector<int> others;
  for (int i = 0; i < std::ssize(names); ++i) {
    if (std::ranges::count(positions, i) > 0 || IsNamed(names[i], kIndexNames)) continue;
    (IsNamed(names[i], kLabelNames) ? labels : others).push_back(i);
  }
  // A single other column before the counts is the label, whatever its name.
  if (labels.empty() && others.size() == 1 && others[0] + 1 == positions[0]) labels = others;
  if (labels.size() > 1) {
    return BadInput("both '%s' and '%s' could be the label; rename one", names[labels[0]],
                    names[labels[1]]);
  }
  positions.insert(positions.begin(), labels.begin(), labels.end());
  return positions;
}

}  // namespace trainmark::dlrm
