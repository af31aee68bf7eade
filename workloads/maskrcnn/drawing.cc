#include "workloads/maskrcnn/drawing.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <string>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "workloads/maskrcnn/lettering.h"

namespace trainmark::maskrcnn {
namespace {

using Colour = std::array<uint8_t, 3>;

// All light enough to carry black letters.
constexpr std::array<Colour, 8> kColours = {{{255, 99, 99},
                                             {80, 220, 110},
                                             {100, 170, 255},
                                             {255, 210, 60},
                                             {230, 130, 255},
                                             {70, 225, 225},
                                             {255, 160, 70},
                                             {190, 235, 90}}};

void Fill(Image& image, Rectangle part, Colour colour, double opacity = 1) {
  const int right = std::min(part.left + part.width, image.size().width);
  for (int y = std::max(part.top, 0); y < std::min(part.top + part.height, image.size().height);
       ++y) {
    for (int i = 3 * std::max(part.left, 0); i < 3 * right; ++i) {
      image.row(y)[i] = std::lerp(image.row(y)[i], colour[i % 3], opacity);
    }
  }
}

void Frame(Image& image, Rectangle box, int line, Colour colour) {
  Fill(image, {box.left, box.top, box.width, line}, colour);
  Fill(image, {box.left, box.top + box.height - line, box.width, line}, colour);
  Fill(image, {box.left, box.top, line, box.height}, colour);
  Fill(image, {box.left + box.width - line, box.top, line, box.height}, colour);
}

// Above the box where there is room, and within the image.
void Caption(Image& image, Rectangle box, const std::string& text, int dot, Colour colour) {
  const int width = (kLetterWidth * text.size() + 1) * dot;
  const int height = (kLetterHeight + 2) * dot;
  const int left = std::max(std::min(box.left, image.size().width - width), 0);
  const int top = std::max(box.top - height, 0);
  Fill(image, {left, top, width, height}, colour);
  ForEachDot(text, [&](int x, int y) {
    Fill(image, {left + (x + 1) * dot, top + (y + 1) * dot, dot, dot}, {0, 0, 0});
  });
}

}  // namespace

void DrawFindings(std::span<const Finding> findings, const Labels& labels, Image& image) {
  const int dot = 1 + std::max(image.size().width, image.size().height) / 350;
  const auto colour = [](size_t i) { return kColours[i % kColours.size()]; };
  for (size_t i = 0; i < findings.size(); ++i) {
    findings[i].mask.ForEachStretch([&](int x, int top, int bottom) {
      Fill(image, {x, top, 1, bottom - top}, colour(i), /*opacity=*/0.45);
    });
  }
  // The best is drawn last, so that nothing covers it.
  for (size_t i = findings.size(); i-- > 0;) {
    const Finding& finding = findings[i];
    const auto round = [](double value) -> int { return std::lround(value); };
    const Rectangle box = {round(finding.box.left), round(finding.box.top),
                           round(finding.box.width), round(finding.box.height)};
    const coco::Category* category = labels.CategoryOf(finding.label);
    const std::string name =
        category != nullptr ? category->name : absl::StrCat("class ", finding.label);
    Frame(image, box, dot, colour(i));
    Caption(image, box, absl::StrFormat("%s %.2f", name, finding.score), dot, colour(i));
  }
}

}  // namespace trainmark::maskrcnn
