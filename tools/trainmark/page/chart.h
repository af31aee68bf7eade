// Line charts and stacked bars for the HTML reports.
//
//   const LineChart chart = {.lines = {{{0, 2.3}, {10, 0.4}}}, .x_label = "seconds"};
//   const Html card = Card("Training loss", Draw(chart));

#ifndef TRAINMARK_TOOLS_TRAINMARK_PAGE_CHART_H_
#define TRAINMARK_TOOLS_TRAINMARK_PAGE_CHART_H_

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "common/formats/json.h"
#include "tools/trainmark/page/html.h"

namespace trainmark::cli {

struct Point {
  double x;
  double y;
};

struct LineChart {
  // Line i has the colour of Swatch(i). Points must be finite, with x at least 0 and increasing.
  std::vector<std::vector<Point>> lines;
  std::string x_label;
  std::optional<double> target = {};  // Drawn as a dashed horizontal line.
  bool from_zero = false;             // Whether the y axis includes 0.
};

// Long lines are averaged down to a few hundred points.
Html Draw(const LineChart& chart);

// A small square for a legend, in the colour of the line or part at `index`.
Html Swatch(size_t index);

struct Part {
  std::string name;
  double seconds;
};

// Draws the parts as one stacked bar, above a table of their times.
Html DrawParts(std::span<const Part> parts);

// Draws the parts of the field `goodput` of a summary.
Html DrawGoodput(const Json& goodput);

// Formats a duration in a suitable unit: "12.3 ms", "4.56 s", "7.89 min".
std::string FormatSeconds(double seconds);

}  // namespace trainmark::cli

#endif  // TRAINMARK_TOOLS_TRAINMARK_PAGE_CHART_H_
