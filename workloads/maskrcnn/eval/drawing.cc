#include "workloads/maskrcnn/eval/drawing.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <string>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "workloads/maskrcnn/eval/font.h"

namespace trainmark::maskrcnn {
namespace {

using Colour = std::array<uint8_t, 3>;

// All are light enough for black text to be legible on them.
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

// Draws the text above the box if there is room, and shifts it to stay within the image.
void Caption(Image& image, Rectangle box, const Lettering& text, Colour colour) {
  const auto [width, height] = text.size;
  const int margin = height / 6;
  const int left = std::max(std::min(box.left, image.size().width - width - 2 * margin), 0);
  const int top = std::max(box.top - height, 0);
  Fill(image, {left, top, width + 2 * margin, height}, colour);
  for (int i = 0; i < width * height; ++i) {
    Fill(image, {left + margin + i % width, top + i / width, 1, 1}, {0, 0, 0},
         text.coverage[i] / 255.0);
  }
}

}  // namespace

void DrawDetections(std::span<const PlacedDetection> placed, const Labels& labels, const Font& font,
                    Image& image) {
  const int side = std::max(image.size().width, image.size().height);
  const int line = 1 + side / 350;
  const int font_size = std::clamp(side / 45, 11, 200);
  const auto colour = [](size_t i) { return kColours[i % kColours.size()]; };
  for (size_t i = 0; i < placed.size(); ++i) {
    placed[i].mask.ForEachColumnRun([&](int x, int top, int bottom) {
      Fill(image, {x, top, 1, bottom - top}, colour(i), /*opacity=*/0.45);
    });
  }
  // The highest-scoring detection is drawn last, so that nothing covers it.
  for (size_t i = placed.size(); i-- > 0;) {
    const PlacedDetection& detection = placed[i];
    const auto round = [](double value) -> int { return std::lround(value); };
    const Rectangle box = {round(detection.box.left), round(detection.box.top),
                           round(detection.box.width), round(detection.box.height)};
    const coco::Category* category = labels.CategoryOf(detection.label);
    const std::string name =
        category != nullptr && !category->name.empty() && font.CanDraw(category->name)
            ? category->name
            : absl::StrCat("class ", detection.label);
    Frame(image, box, line, colour(i));
    Caption(image, box, font.Draw(absl::StrFormat("%s %.2f", name, detection.score), font_size),
            colour(i));
  }
}

}  // namespace trainmark::maskrcnn
