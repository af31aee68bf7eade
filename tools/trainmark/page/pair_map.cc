#include "tools/trainmark/page/pair_map.h"

#include <algorithm>
#include <array>
#include <utility>

#include "absl/strings/str_format.h"

namespace trainmark::cli {
namespace {

// In the units of an SVG view box that is 540 wide.
constexpr double kNameWidth = 110;
constexpr double kNameHeight = 64;
constexpr double kMaxMapSide = 400;
constexpr double kMaxCellSide = 56;
constexpr double kMinLabelledSide = 32;
constexpr size_t kMaxNames = 24;

constexpr std::array kQualityColours = {"#8fd0a8", "#f3c969", "#e8707f"};

size_t QualityClass(double quality) { return quality < 2.0 / 3 ? 2 : quality < 0.85 ? 1 : 0; }

Html DrawNames(const std::vector<std::string>& names, double side) {
  Html labels;
  for (size_t i = 0; i < names.size(); i += (names.size() - 1) / kMaxNames + 1) {
    const double middle = (i + 0.5) * side;
    labels +=
        Html::Tag(absl::StrFormat("text x=-6 y=%.1f text-anchor=end", middle + 4), {names[i]});
    labels += Html::Tag(absl::StrFormat("text transform='translate(%.1f -6) rotate(-40)'", middle),
                        {names[i]});
  }
  return labels;
}

}  // namespace

Html Draw(const PairMap& map) {
  const double side = std::min(kMaxCellSide, kMaxMapSide / map.names.size());
  const double filled = side > 8 ? 0.96 : 1;
  // One path for each colour keeps a map of thousands of cells small.
  std::array<std::string, kQualityColours.size()> paths;
  Html marks;
  for (const PairMap::Cell& cell : map.cells) {
    const size_t quality = QualityClass(cell.quality);
    for (const auto& [x, y] : {std::pair(cell.first, cell.second), {cell.second, cell.first}}) {
      absl::StrAppendFormat(&paths[quality], "M%1$d %2$dh%3$gv%3$gh-%3$gz", x, y, filled);
      const double centre_x = (x + 0.5) * side;
      const double centre_y = (y + 0.5) * side;
      if (side >= kMinLabelledSide) {
        marks += Html::Tag(absl::StrFormat("text x=%.1f y=%.1f text-anchor=middle fill=#1c2330",
                                           centre_x, centre_y + 3),
                           {cell.label});
      } else if (side < 6 && quality == 2) {
        marks += Html::Tag(absl::StrFormat("circle cx=%.1f cy=%.1f r=4 fill=none stroke=#b92d3e",
                                           centre_x, centre_y));
      }
    }
  }
  Html drawing;
  for (size_t i = 0; i < paths.size(); ++i) {
    drawing += Html::Tag(absl::StrFormat("path transform=scale(%g) fill=%s d='%s'", side,
                                         kQualityColours[i], paths[i]));
  }
  const Html group =
      Html::Tag(absl::StrFormat("g transform='translate(%g %g)'", kNameWidth, kNameHeight),
                {drawing, marks, DrawNames(map.names, side)});
  return Html::Tag(absl::StrFormat("svg viewBox='0 0 540 %.0f' role=img",
                                   kNameHeight + side * map.names.size() + 6),
                   {group});
}

}  // namespace trainmark::cli
