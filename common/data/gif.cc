#include "common/data/gif.h"

#include <algorithm>
#include <cstdint>
#include <memory>
#include <span>
#include <utility>
#include <vector>

#include "common/base/status.h"
#include "common/base/status_macros.h"
#include "gif_lib.h"

namespace trainmark {
namespace {

struct CloseGif {
  void operator()(GifFileType* gif) const { DGifCloseFile(gif, nullptr); }
};

int ReadGifBytes(GifFileType* gif, GifByteType* out, int size) {
  auto& rest = *static_cast<std::string_view*>(gif->UserData);
  const size_t count = rest.copy(reinterpret_cast<char*>(out), size);
  rest.remove_prefix(count);
  return count;
}

absl::Status BrokenGif(int error) {
  const char* cause = GifErrorString(error);
  return BadInput("broken GIF (%s)", cause == nullptr ? "it has no frame" : cause);
}

// Reads up to the pixels of the first frame. Returns the index of the colour around that frame,
// which is the transparent one or else 0, as in Pillow.
absl::StatusOr<int> SeekFirstFrame(GifFileType* gif) {
  GraphicsControlBlock control = {};
  GifRecordType type = UNDEFINED_RECORD_TYPE;
  while (DGifGetRecordType(gif, &type) == GIF_OK && type == EXTENSION_RECORD_TYPE) {
    int code = 0;
    GifByteType* block = nullptr;
    if (DGifGetExtension(gif, &code, &block) != GIF_OK) return BrokenGif(gif->Error);
    if (code == GRAPHICS_EXT_FUNC_CODE && block != nullptr)
      DGifExtensionToGCB(block[0], block + 1, &control);
    while (block != nullptr) {
      if (DGifGetExtensionNext(gif, &block) != GIF_OK) return BrokenGif(gif->Error);
    }
  }
  if (type != IMAGE_DESC_RECORD_TYPE || DGifGetImageDesc(gif) != GIF_OK)
    return BrokenGif(gif->Error);
  return std::max(control.TransparentColor, 0);
}

// Returns the rows of a frame in the order in which they are stored.
std::vector<int> StoredRows(const GifImageDesc& frame) {
  using Passes = std::vector<std::pair<int, int>>;
  std::vector<int> rows;
  for (const auto& [first, step] :
       frame.Interlace ? Passes{{0, 8}, {4, 8}, {2, 4}, {1, 2}} : Passes{{0, 1}}) {
    for (int y = first; y < frame.Height; y += step) rows.push_back(y);
  }
  return rows;
}

// Without a palette, an index is a level of grey.
void Paint(std::span<const GifPixelType> indices, const ColorMapObject* palette, uint8_t* rgb) {
  for (const GifPixelType index : indices) {
    const GifColorType colour = palette == nullptr ? GifColorType{index, index, index}
                                : std::cmp_less(index, palette->ColorCount) ? palette->Colors[index]
                                                                            : GifColorType{};
    *rgb++ = colour.Red;
    *rgb++ = colour.Green;
    *rgb++ = colour.Blue;
  }
}

}  // namespace

absl::StatusOr<Image> DecodeGif(std::string_view file,
                                absl::FunctionRef<absl::StatusOr<Rectangle>(ImageSize)> choose) {
  int error = 0;
  const std::unique_ptr<GifFileType, CloseGif> gif(DGifOpen(&file, ReadGifBytes, &error));
  if (!gif) return BrokenGif(error);
  TM_ASSIGN_OR_RETURN(const int surround, SeekFirstFrame(gif.get()));
  const GifImageDesc& frame = gif->Image;
  const ImageSize size = {std::max(gif->SWidth, frame.Left + frame.Width),
                          std::max(gif->SHeight, frame.Top + frame.Height)};
  TM_ASSIGN_OR_RETURN(const Rectangle wanted, choose(size));
  const ColorMapObject* palette = frame.ColorMap != nullptr ? frame.ColorMap : gif->SColorMap;
  Image image(size);
  std::vector<GifPixelType> line(size.width, surround);
  for (int y = 0; y < size.height; ++y) Paint(line, palette, image.row(y));
  line.resize(frame.Width);
  for (const int y : StoredRows(frame)) {
    if (DGifGetLine(gif.get(), line.data(), frame.Width) != GIF_OK) return BrokenGif(gif->Error);
    Paint(line, palette, image.row(frame.Top + y) + 3 * frame.Left);
  }
  image.Crop(wanted);
  return image;
}

}  // namespace trainmark
