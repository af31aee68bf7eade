#ifndef TRAINMARK_TOOLS_TRAINMARK_PAGE_CHART_H_
#define TRAINMARK_TOOLS_TRAINMARK_PAGE_CHART_H_

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "tools/trainmark/page/html.h"

namespace trainmark::cli {

struct Point {
  double x;
  double y;
};

struct LineChart {
  // Each has the colour of its place. Their points are finite, and rise in x from 0.
  std::vector<std::vector<Point>> lines;
  std::string x_label;
  std::optional<double> target = {};
  bool from_zero = false;
};

// Long lines are averaged down to a few hundred points.
Html Draw(const LineChart& chart);

// A small square in the colour of a line or part.
Html Swatch(size_t place);

struct Part {
  std::string name;
  double seconds;
};

// A bar that the parts divide, over a table of them.
Html DrawParts(std::span<const Part> parts);

// In a unit that suits them: "12.3 ms", "4.56 s", "7.89 min".
std::string FormatSeconds(double seconds);

}  // namespace trainmark::cli

#endif  // TRAINMARK_TOOLS_TRAINMARK_PAGE_CHART_H_
