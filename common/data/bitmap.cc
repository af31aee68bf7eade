#include "common/data/bitmap.h"

#include <array>
#include <cstdlib>
#include <memory>
#include <string>

#include "absl/status/status.h"
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "common/base/status.h"
#include "common/base/status_macros.h"
#include "leptonica/allheaders.h"

namespace trainmark {
namespace {

struct DestroyPix {
  void operator()(PIX* pix) const { pixDestroy(&pix); }
};
using UniquePix = std::unique_ptr<PIX, DestroyPix>;

// The first error that Leptonica has reported on this thread, which is the most specific.
thread_local std::string first_error;

absl::Status BrokenBitmap(std::string_view file) {
  const std::string_view error = absl::StripAsciiWhitespace(first_error);
  return BadInput("broken or unsupported %s (%s); if it opens elsewhere, convert it to PNG",
                  file.starts_with("BM") ? "BMP" : "Netpbm",
                  error.empty() ? "it is damaged" : error);
}

template <typename Number>
Number LittleEndianAt(std::string_view file, size_t offset) {
  Number number = {};
  file.copy(reinterpret_cast<char*>(&number), sizeof number, std::min(offset, file.size()));
  return number;
}

// Leptonica would decode a whole BMP to tell its size.
ImageSize SizeOfBmp(std::string_view file) {
  // The height is negative if the rows are stored from the top down.
  const int height = std::max(LittleEndianAt<int32_t>(file, 22), -INT32_MAX);
  return {LittleEndianAt<int32_t>(file, 18), std::abs(height)};
}

// Leptonica refuses bytes after the pixels, and bit fields even if they only state the usual order
// of the colours. Returns a copy of `file` without either.
absl::StatusOr<std::string> PlainBmp(std::string_view file, ImageSize size) {
  const int64_t bits = LittleEndianAt<uint16_t>(file, 28);
  if (bits == 16) {
    return BadInput("it is a BMP of 16 bits a pixel, which is not read; convert it to PNG");
  }
  const int64_t row_bytes = (size.width * bits + 31) / 32 * 4;
  std::string plain(file.substr(0, LittleEndianAt<uint32_t>(file, 10) + row_bytes * size.height));
  constexpr size_t kCompression = 30;
  constexpr uint32_t kBitFields = 3;
  using Masks = std::array<uint32_t, 3>;
  if (LittleEndianAt<uint32_t>(plain, kCompression) == kBitFields &&
      LittleEndianAt<Masks>(plain, 54) == Masks{0xFF0000, 0xFF00, 0xFF}) {
    plain[kCompression] = 0;
  }
  return plain;
}

absl::StatusOr<UniquePix> ReadPix(std::string_view file,
                                  absl::FunctionRef<absl::StatusOr<Rectangle>(ImageSize)> choose) {
  const auto bytes = [](std::string_view text) {
    return reinterpret_cast<const uint8_t*>(text.data());
  };
  if (file.starts_with("BM")) {
    TM_RETURN_IF_ERROR(choose(SizeOfBmp(file)).status());
    TM_ASSIGN_OR_RETURN(const std::string plain, PlainBmp(file, SizeOfBmp(file)));
    return UniquePix(pixReadMemBmp(bytes(plain), plain.size()));
  }
  ImageSize size;
  if (readHeaderMemPnm(bytes(file), file.size(), &size.width, &size.height, nullptr, nullptr,
                       nullptr, nullptr) != 0) {
    return BrokenBitmap(file);
  }
  TM_RETURN_IF_ERROR(choose(size).status());
  return UniquePix(pixReadMemPnm(bytes(file), file.size()));
}

}  // namespace

absl::StatusOr<Image> DecodeBitmap(std::string_view file,
                                   absl::FunctionRef<absl::StatusOr<Rectangle>(ImageSize)> choose) {
  [[maybe_unused]] static const bool redirected = [] {
    leptSetStderrHandler([](const char* message) {
      if (first_error.empty() && absl::StartsWith(message, "Error")) first_error = message;
    });
    return true;
  }();
  first_error.clear();
  TM_ASSIGN_OR_RETURN(const UniquePix stored, ReadPix(file, choose));
  if (!stored || !first_error.empty()) return BrokenBitmap(file);
  const UniquePix rgba(pixConvertTo32(stored.get()));
  // Leptonica keeps red in the highest byte of each word.
  if (!rgba || pixEndianByteSwap(rgba.get()) != 0) return BrokenBitmap(file);
  const ImageSize size = {pixGetWidth(rgba.get()), pixGetHeight(rgba.get())};
  TM_ASSIGN_OR_RETURN(const Rectangle wanted, choose(size));
  return Image::FromRgba(reinterpret_cast<const uint8_t*>(pixGetData(rgba.get())), size.width,
                         wanted);
}

}  // namespace trainmark
