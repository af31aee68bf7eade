#include "common/data/webp.h"

#include <memory>

#include "common/base/status.h"
#include "common/base/status_macros.h"
#include "webp/decode.h"
#include "webp/demux.h"

namespace trainmark {

absl::StatusOr<Image> DecodeWebp(std::string_view file,
                                 absl::FunctionRef<absl::StatusOr<Rectangle>(ImageSize)> choose) {
  const WebPData data = {reinterpret_cast<const uint8_t*>(file.data()), file.size()};
  ImageSize size;
  if (WebPGetInfo(data.bytes, data.size, &size.width, &size.height) == 0) {
    return BadInput("broken WebP (its header is damaged)");
  }
  TM_ASSIGN_OR_RETURN(const Rectangle wanted, choose(size));
  // The decoder of animations takes still images too.
  const std::unique_ptr<WebPAnimDecoder, decltype(&WebPAnimDecoderDelete)> decoder(
      WebPAnimDecoderNew(&data, /*dec_options=*/nullptr), WebPAnimDecoderDelete);
  uint8_t* rgba = nullptr;
  int timestamp = 0;
  if (!decoder || WebPAnimDecoderGetNext(decoder.get(), &rgba, &timestamp) == 0) {
    return BadInput("broken WebP (it is cut short or damaged)");
  }
  return Image::FromRgba(rgba, size.width, wanted);
}

}  // namespace trainmark
