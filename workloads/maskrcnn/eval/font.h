// Draws the captions of pictures with FreeType.

#ifndef TRAINMARK_WORKLOADS_MASKRCNN_EVAL_FONT_H_
#define TRAINMARK_WORKLOADS_MASKRCNN_EVAL_FONT_H_

#include <memory>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "common/base/files.h"
#include "common/data/image.h"
#include "freetype/freetype.h"

namespace trainmark::maskrcnn {

// How much of each pixel a line of text covers, from 0 to 255, as [height, width].
struct Lettering {
  ImageSize size;
  std::vector<uint8_t> coverage;
};

class Font {
 public:
  // An empty path selects the built-in font, DejaVu Sans.
  static absl::StatusOr<Font> Open(const Path& file);

  // Whether `text`, which is UTF-8, would be legible. It is not if the font lacks a character, or
  // if its script needs letters to be joined or reordered.
  bool CanDraw(const std::string& text) const;

  // `size` is the font's size in pixels.
  Lettering Draw(const std::string& text, int size) const;

 private:
  Font() = default;

  // The face must be destroyed before the library.
  std::shared_ptr<FT_LibraryRec_> library_;
  std::shared_ptr<FT_FaceRec_> face_;
};

}  // namespace trainmark::maskrcnn

#endif  // TRAINMARK_WORKLOADS_MASKRCNN_EVAL_FONT_H_
