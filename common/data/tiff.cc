#include "common/data/tiff.h"

#include <cstdarg>
#include <cstdint>
#include <cstdio>
#include <memory>
#include <vector>

#include "common/base/status.h"
#include "common/base/status_macros.h"
#include "tiffio.h"

namespace trainmark {
namespace {

// A file in memory with the callbacks through which libtiff reads it.
struct TiffSource {
  static TiffSource& Of(void* handle) { return *static_cast<TiffSource*>(handle); }

  static tmsize_t Read(thandle_t handle, void* out, tmsize_t size) {
    TiffSource& source = Of(handle);
    if (source.position > source.file.size()) return 0;
    const size_t count = source.file.copy(static_cast<char*>(out), size, source.position);
    source.position += count;
    return count;
  }
  static tmsize_t Write(thandle_t /*handle*/, void* /*bytes*/, tmsize_t /*size*/) { return 0; }
  static toff_t Seek(thandle_t handle, toff_t offset, int origin) {
    const toff_t from = origin == SEEK_CUR   ? Of(handle).position
                        : origin == SEEK_END ? Size(handle)
                                             : 0;
    return Of(handle).position = from + offset;
  }
  static int Close(thandle_t /*handle*/) { return 0; }
  static toff_t Size(thandle_t handle) { return Of(handle).file.size(); }

  static int OnError(TIFF* /*tiff*/, void* handle, const char* /*module*/, const char* format,
                     va_list values) {
    std::vsnprintf(Of(handle).error, sizeof error, format, values);
    return 1;
  }

  std::string_view file;
  toff_t position = 0;
  char error[200] = "it is damaged";
};

std::unique_ptr<TIFF, decltype(&TIFFClose)> OpenTiff(TiffSource& source) {
  const std::unique_ptr<TIFFOpenOptions, decltype(&TIFFOpenOptionsFree)> options(
      TIFFOpenOptionsAlloc(), TIFFOpenOptionsFree);
  // Warnings are about tags that libtiff does not know, which many cameras and scanners write.
  TIFFOpenOptionsSetWarningHandlerExtR(
      options.get(), [](TIFF*, void*, const char*, const char*, va_list) { return 1; }, nullptr);
  TIFFOpenOptionsSetErrorHandlerExtR(options.get(), TiffSource::OnError, &source);
  TIFFOpenOptionsSetMaxCumulatedMemAlloc(options.get(), int64_t{1} << 31);
  return {TIFFClientOpenExt("image", "rm", &source, TiffSource::Read, TiffSource::Write,
                            TiffSource::Seek, TiffSource::Close, TiffSource::Size,
                            /*mapproc=*/nullptr, /*unmapproc=*/nullptr, options.get()),
          TIFFClose};
}

// libtiff multiplies the colours by alpha unless the file says that this has been done.
void KeepColoursUnmultiplied(TIFF* tiff) {
  uint16_t count = 0;
  const uint16_t* kinds = nullptr;
  if (TIFFGetField(tiff, TIFFTAG_EXTRASAMPLES, &count, &kinds) == 0) return;
  const std::vector<uint16_t> multiplied(count, EXTRASAMPLE_ASSOCALPHA);
  TIFFSetField(tiff, TIFFTAG_EXTRASAMPLES, count, multiplied.data());
}

}  // namespace

absl::StatusOr<Image> DecodeTiff(std::string_view file,
                                 absl::FunctionRef<absl::StatusOr<Rectangle>(ImageSize)> choose) {
  TiffSource source = {file};
  const auto broken = [&] { return BadInput("broken or unsupported TIFF (%s)", source.error); };
  const auto tiff = OpenTiff(source);
  if (!tiff) return broken();
  uint32_t width = 0;
  uint32_t height = 0;
  uint16_t orientation = ORIENTATION_TOPLEFT;
  TIFFGetField(tiff.get(), TIFFTAG_IMAGEWIDTH, &width);
  TIFFGetField(tiff.get(), TIFFTAG_IMAGELENGTH, &height);
  TIFFGetField(tiff.get(), TIFFTAG_ORIENTATION, &orientation);
  const auto narrow = [](uint32_t side) -> int { return std::min<uint32_t>(side, INT32_MAX); };
  TM_ASSIGN_OR_RETURN(const Rectangle wanted, choose({narrow(width), narrow(height)}));
  KeepColoursUnmultiplied(tiff.get());
  const auto rgba = std::make_unique_for_overwrite<uint32_t[]>(size_t{width} * height);
  // Asking for the file's own orientation leaves the pixels as they are stored.
  if (TIFFReadRGBAImageOriented(tiff.get(), width, height, rgba.get(), orientation,
                                /*stop_on_error=*/1) == 0) {
    return broken();
  }
  return Image::FromRgba(reinterpret_cast<const uint8_t*>(rgba.get()), width, wanted);
}

}  // namespace trainmark
