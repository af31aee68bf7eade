#include "workloads/maskrcnn/eval/font.h"

#include <algorithm>

#include "common/base/status.h"

namespace trainmark::maskrcnn {
namespace {

constexpr uint8_t kBuiltInFont[] = {
#include "workloads/maskrcnn/eval/font.inc"
};

// Longer captions are cut.
constexpr size_t kMaxCharacters = 200;

std::u32string CharactersOf(const std::string& text) {
  return Path(text).u32string().substr(0, kMaxCharacters);
}

// These are the scripts from Hebrew and Arabic to those of India.
bool NeedsShaping(char32_t character) { return character >= 0x0590 && character < 0x0E00; }

// macOS stores an accented letter as the plain letter and then one of these.
bool IsCombiningAccent(char32_t character) { return character >= 0x0300 && character < 0x0370; }

void Stamp(const FT_Bitmap& glyph, int left, int top, Lettering& line) {
  for (int y = std::max(top, 0); y < std::min<int>(top + glyph.rows, line.size.height); ++y) {
    for (int x = std::max(left, 0); x < std::min<int>(left + glyph.width, line.size.width); ++x) {
      uint8_t& covered = line.coverage[y * line.size.width + x];
      covered = std::max(covered, glyph.buffer[(y - top) * glyph.pitch + x - left]);
    }
  }
}

}  // namespace

absl::StatusOr<Font> Font::Open(const Path& file) {
  FT_Library library = nullptr;
  if (FT_Init_FreeType(&library) != 0) return absl::ResourceExhaustedError("out of memory");
  Font font;
  font.library_.reset(library, FT_Done_FreeType);
  FT_Face face = nullptr;
  const FT_Error error =
      file.empty() ? FT_New_Memory_Face(library, kBuiltInFont, sizeof kBuiltInFont, 0, &face)
                   : FT_New_Face(library, file.c_str(), 0, &face);
  if (error == 0) font.face_.reset(face, FT_Done_Face);
  if (error == 0 && FT_IS_SCALABLE(face)) return font;
  return BadInput("predict.font: %s cannot be read as a TrueType or OpenType font", file.string());
}

bool Font::CanDraw(const std::string& text) const {
  return std::ranges::all_of(CharactersOf(text), [&](char32_t character) {
    return FT_Get_Char_Index(face_.get(), character) != 0 && !NeedsShaping(character);
  });
}

Lettering Font::Draw(const std::string& text, int size) const {
  FT_Set_Pixel_Sizes(face_.get(), 0, size);
  // FreeType measures in 64ths of a pixel.
  const auto pixels = [](FT_Pos length) -> int { return length / 64; };
  const int baseline = pixels(face_->size->metrics.ascender);
  const auto for_each_glyph = [&](auto visit) {
    int pen = 0;
    for (const char32_t character : CharactersOf(text)) {
      if (FT_Load_Char(face_.get(), character, FT_LOAD_RENDER | FT_LOAD_NO_BITMAP) != 0) continue;
      const int advance = pixels(face_->glyph->advance.x);
      if (IsCombiningAccent(character)) pen -= advance;
      visit(*face_->glyph, pen);
      pen += advance;
    }
    return pen;
  };
  Lettering line = {.size = {std::max(for_each_glyph([](const FT_GlyphSlotRec&, int) {}), 0),
                             std::max(baseline - pixels(face_->size->metrics.descender), 0)}};
  line.coverage.resize(size_t{1} * line.size.width * line.size.height);
  for_each_glyph([&](const FT_GlyphSlotRec& glyph, int pen) {
    Stamp(glyph.bitmap, pen + glyph.bitmap_left, baseline - glyph.bitmap_top, line);
  });
  return line;
}

}  // namespace trainmark::maskrcnn
