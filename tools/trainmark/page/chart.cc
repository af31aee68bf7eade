#include "tools/trainmark/page/chart.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "absl/strings/str_format.h"
#include "absl/strings/str_replace.h"

namespace trainmark::cli {
namespace {

constexpr std::array kColours = {"#2563b8", "#e07b18", "#2e9e5b", "#c93a4b", "#7d55c7",
                                 "#149bab", "#b8860b", "#d458a8", "#6b7a2e", "#5d6879"};

// The edges of the plot area, within an SVG view box of 540 x 270.
constexpr double kLeft = 56, kRight = 524, kTop = 12, kBottom = 228;

const char* ColourOf(size_t index) { return kColours[index % kColours.size()]; }

// An axis that covers [least, most] in about five steps, with ticks at round numbers.
struct Axis {
  Axis(double least, double most) {
    const double span = most > least ? most - least : std::max(std::abs(most), 1.0);
    const double power = std::pow(10, std::floor(std::log10(span / 5)));
    const double rough = span / 5 / power;
    step = power * (rough <= 1 ? 1 : rough <= 2 ? 2 : rough <= 5 ? 5 : 10);
    first = std::floor(least / step) * step;
    steps = std::max(std::ceil((most - first) / step), 1.0);
  }

  double ToPixel(double value, double from, double to) const {
    return from + (value - first) / (steps * step) * (to - from);
  }

  double first;
  double step;
  int steps;
};

std::vector<Point> Downsample(const std::vector<Point>& line) {
  constexpr size_t kMaxPoints = 300;
  const size_t group = line.size() / kMaxPoints + 1;
  std::vector<Point> averaged((line.size() + group - 1) / group);
  for (size_t i = 0; i < line.size(); ++i) {
    const double count = std::min(group, line.size() - i / group * group);
    averaged[i / group].x += line[i].x / count;
    averaged[i / group].y += line[i].y / count;
  }
  return averaged;
}

Html Label(double x, double y, std::string_view anchor, std::string_view text) {
  return Html::Tag(absl::StrFormat("text x=%.1f y=%.1f text-anchor=%s", x, y, anchor), {text});
}

Html HorizontalLine(double y, std::string_view style) {
  return Html::Tag(absl::StrFormat("path d='M%.0f %.1fH%.0f' %s", kLeft, y, kRight, style));
}

Html Grid(const Axis& x_axis, const Axis& y_axis) {
  Html grid;
  for (int i = 0; i <= y_axis.steps; ++i) {
    const double value = std::round(y_axis.first / y_axis.step + i) * y_axis.step;
    const double y = y_axis.ToPixel(value, kBottom, kTop);
    grid += HorizontalLine(y, "stroke=#e6e9ef");
    grid += Label(kLeft - 8, y + 4, "end", absl::StrFormat("%g", value + 0.0));
  }
  for (int i = 0; i <= x_axis.steps; ++i) {
    const double value = x_axis.first + i * x_axis.step;
    grid += Label(x_axis.ToPixel(value, kLeft, kRight), kBottom + 18, "middle",
                  absl::StrFormat("%g", value));
  }
  return grid;
}

Html Line(const std::vector<Point>& line, const Axis& x_axis, const Axis& y_axis,
          const char* colour) {
  constexpr size_t kMaxDots = 24;
  std::string points;
  Html dots;
  for (const Point& point : line) {
    const double x = x_axis.ToPixel(point.x, kLeft, kRight);
    const double y = y_axis.ToPixel(point.y, kBottom, kTop);
    absl::StrAppendFormat(&points, "%.1f,%.1f ", x, y);
    if (line.size() > kMaxDots) continue;
    dots += Html::Tag(absl::StrFormat("circle cx=%.1f cy=%.1f r=2.5 fill=%s", x, y, colour));
  }
  return dots += Html::Tag(absl::StrFormat(
             "polyline points='%s' fill=none stroke=%s stroke-width=1.6", points, colour));
}

}  // namespace

Html Draw(const LineChart& chart) {
  std::vector<std::vector<Point>> lines(chart.lines.size());
  std::ranges::transform(chart.lines, lines.begin(), Downsample);
  std::vector<double> xs, ys;
  for (const std::vector<Point>& line : lines) {
    for (const Point& point : line) {
      xs.push_back(point.x);
      ys.push_back(point.y);
    }
  }
  if (xs.empty()) return Html::Tag("p class=quiet", {"No data."});
  if (chart.target) ys.push_back(*chart.target);
  if (chart.from_zero) ys.push_back(0);
  const Axis x_axis(0, std::ranges::max(xs));
  const Axis y_axis(std::ranges::min(ys), std::ranges::max(ys));
  Html drawing = Grid(x_axis, y_axis);
  drawing += Label((kLeft + kRight) / 2, kBottom + 38, "middle", chart.x_label);
  if (chart.target) {
    const double y = y_axis.ToPixel(*chart.target, kBottom, kTop);
    drawing += HorizontalLine(y, "stroke=#1c2330 stroke-dasharray='5 4'");
    drawing += Label(kLeft + 4, y < kTop + 14 ? y + 14 : y - 5, "start",
                     absl::StrFormat("target %g", *chart.target));
  }
  for (size_t i = 0; i < lines.size(); ++i) drawing += Line(lines[i], x_axis, y_axis, ColourOf(i));
  return Html::Tag("svg viewBox='0 0 540 270' role=img", {drawing});
}

Html Swatch(size_t index) {
  return Html::Tag(absl::StrFormat("span class=swatch style=background:%s", ColourOf(index)));
}

Html DrawParts(std::span<const Part> parts) {
  double total = 0;
  for (const Part& part : parts) total += part.seconds;
  if (!(total > 0)) return Html::Tag("p class=quiet", {"No data."});
  Html bar;
  std::vector<Row> rows(parts.size());
  for (size_t i = 0; i < parts.size(); ++i) {
    const double percent = 100 * parts[i].seconds / total;
    bar += Html::Tag(absl::StrFormat("div style=width:%.2f%%;background:%s", percent, ColourOf(i)));
    rows[i] = {Swatch(i) += parts[i].name, FormatSeconds(parts[i].seconds),
               absl::StrFormat("%.1f%%", percent)};
  }
  return Html::Tag("div class=bar", {bar}) += Table({}, rows);
}

Html DrawGoodput(const Json& goodput) {
  std::vector<Part> parts;
  for (const char* name :
       {"kept_steps", "startup", "input", "evaluation", "saving", "lost_steps", "downtime"}) {
    const double seconds = goodput.at("seconds").value(name, 0.0);
    if (seconds > 0) parts.push_back({absl::StrReplaceAll(name, {{"_", " "}}), seconds});
  }
  return DrawParts(parts);
}

std::string FormatSeconds(double seconds) {
  if (seconds < 1) return absl::StrFormat("%.3g ms", 1000 * seconds);
  return seconds < 100 ? absl::StrFormat("%.3g s", seconds)
                       : absl::StrFormat("%.2f min", seconds / 60);
}

}  // namespace trainmark::cli
