#include "common/data/orientation.h"

#include <algorithm>
#include <cstdint>
#include <string_view>

namespace trainmark {
namespace {

constexpr std::string_view kExifHeader("Exif\0\0", 6);

// Returns the unsigned integer of `size` bytes at `offset`, or 0 if that is out of range.
uint64_t NumberAt(std::string_view bytes, uint64_t offset, int size, bool big_endian = true) {
  if (offset + size > bytes.size()) return 0;
  uint64_t number = 0;
  for (int i = 0; i < size; ++i) {
    number = number << 8 | static_cast<uint8_t>(bytes[offset + (big_endian ? i : size - 1 - i)]);
  }
  return number;
}

// Each segment before the pixel data has a two-byte marker, and then a length that includes the
// length field.
std::string_view ExifOfJpeg(std::string_view file) {
  for (uint64_t at = 2; (at = file.find('\xFF', at)) < file.size() && at + 4 <= file.size();) {
    const uint64_t marker = NumberAt(file, at + 1, 1);
    if (marker == 0xDA) break;
    if (marker == 0xFF || marker == 0) {
      ++at;
      continue;
    }
    const uint64_t length = std::max<uint64_t>(NumberAt(file, at + 2, 2), 2);
    const std::string_view segment = file.substr(at + 4, length - 2);
    if (marker == 0xE1 && segment.starts_with(kExifHeader))
      return segment.substr(kExifHeader.size());
    at += 2 + length;
  }
  return {};
}

// Each chunk has a length, a name, its data and a checksum.
std::string_view ExifOfPng(std::string_view file) {
  for (uint64_t at = 8; at + 8 <= file.size(); at += 12 + NumberAt(file, at, 4)) {
    if (file.substr(at + 4, 4) == "eXIf") return file.substr(at + 8, NumberAt(file, at, 4));
  }
  return {};
}

// Each chunk has a name, a length, and data that is padded to an even length.
std::string_view ExifOfWebp(std::string_view file) {
  for (uint64_t at = 12; at + 8 <= file.size();) {
    const uint64_t length = NumberAt(file, at + 4, 4, /*big_endian=*/false);
    if (file.substr(at, 4) == "EXIF") {
      const std::string_view exif = file.substr(at + 8, length);
      return exif.starts_with(kExifHeader) ? exif.substr(kExifHeader.size()) : exif;
    }
    at += 8 + length + length % 2;
  }
  return {};
}

std::string_view ExifOf(std::string_view file) {
  if (file.starts_with("\xFF\xD8")) return ExifOfJpeg(file);
  if (file.starts_with("\x89PNG")) return ExifOfPng(file);
  if (file.starts_with("RIFF")) return ExifOfWebp(file);
  return file.starts_with("II") || file.starts_with("MM") ? file : std::string_view();
}

// EXIF data is laid out as a TIFF file, whose first directory has entries of twelve bytes.
// In a BigTIFF, offsets and counts have eight bytes.
int OrientationTagIn(std::string_view exif) {
  constexpr uint64_t kOrientation = 0x0112;
  constexpr uint64_t kTypeLong = 4;
  const auto number = [&](uint64_t offset, int size) {
    return NumberAt(exif, offset, size, /*big_endian=*/exif.starts_with("MM"));
  };
  const bool big = number(2, 2) == 43;
  const int word = big ? 8 : 4;
  const int count_size = big ? 8 : 2;
  const uint64_t directory = std::min<uint64_t>(number(word, word), exif.size());
  const uint64_t count = std::min<uint64_t>(number(directory, count_size), UINT16_MAX);
  for (uint64_t i = 0; i < count; ++i) {
    const uint64_t entry = directory + count_size + (4 + 2 * word) * i;
    if (number(entry, 2) != kOrientation) continue;
    const uint64_t tag = number(entry + 4 + word, number(entry + 2, 2) == kTypeLong ? 4 : 2);
    return tag >= 1 && tag <= 8 ? tag : 1;
  }
  return 1;
}

}  // namespace

Orientation Orientation::Of(std::string_view file) {
  const int tag = OrientationTagIn(ExifOf(file));
  return {.mirror_x = tag == 2 || tag == 3 || tag == 7 || tag == 8,
          .mirror_y = tag == 3 || tag == 4 || tag == 6 || tag == 7,
          .transpose = tag >= 5};
}

Rectangle Orientation::Stored(Rectangle part, ImageSize stored) const {
  if (transpose) part = {part.top, part.left, part.height, part.width};
  if (mirror_x) part.left = stored.width - part.left - part.width;
  if (mirror_y) part.top = stored.height - part.top - part.height;
  return part;
}

Image Orientation::Apply(Image stored) const {
  if (!changes_pixels()) return stored;
  Image upright(Upright(stored.size()));
  for (int y = 0; y < upright.size().height; ++y) {
    for (int x = 0; x < upright.size().width; ++x) {
      const Rectangle pixel = Stored({x, y, 1, 1}, stored.size());
      std::copy_n(stored.row(pixel.top) + 3 * pixel.left, 3, upright.row(y) + 3 * x);
    }
  }
  return upright;
}

}  // namespace trainmark
