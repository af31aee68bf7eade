#include "workloads/dlrm/data/npy.h"

#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "common/base/status.h"
#include "common/base/status_macros.h"

namespace trainmark::dlrm {
namespace {

constexpr uint64_t kMaxHeaderBytes = 65'535;  // NumPy's own limit is 10,000.

// Reads an integer of `size` bytes. Bytes past the end read as zero, which fails a later check.
uint64_t ReadLittleEndian(std::string_view bytes, uint64_t offset, size_t size) {
  uint64_t number = 0;
  absl::ClippedSubstr(bytes, offset).copy(reinterpret_cast<char*>(&number), size);
  return number;
}

// Returns the text after `key` in the header, a Python dict, up to the first character in `ends`.
std::string_view HeaderValue(std::string_view header, std::string_view key, std::string_view ends) {
  const size_t place = header.find(absl::StrCat("'", key, "':"));
  if (place == std::string_view::npos) return {};
  header = absl::StripLeadingAsciiWhitespace(header.substr(place + key.size() + 3));
  return header.substr(0, header.find_first_of(ends, 1));
}

struct ZipMember {
  std::string_view name;
  std::string_view contents;
};

// Parses the first entry of a ZIP file's central directory, and removes it from `directory`.
absl::StatusOr<ZipMember> ConsumeZipMember(std::string_view& directory, std::string_view file) {
  constexpr uint64_t kInExtraField = 0xFFFFFFFF;
  const std::string_view entry = directory;
  const std::string_view name = absl::ClippedSubstr(entry, 46, ReadLittleEndian(entry, 28, 2));
  std::string_view extra =
      absl::ClippedSubstr(entry, 46 + name.size(), ReadLittleEndian(entry, 30, 2));
  directory =
      absl::ClippedSubstr(entry, 46 + name.size() + extra.size() + ReadLittleEndian(entry, 32, 2));
  if (ReadLittleEndian(entry, 10, 2) != 0) {
    return BadInput("%s is compressed; save it with numpy.savez, not savez_compressed", name);
  }
  while (!extra.empty() && ReadLittleEndian(extra, 0, 2) != 1) {
    extra = absl::ClippedSubstr(extra, 4 + ReadLittleEndian(extra, 2, 2));
  }
  // The ZIP64 extra field holds the uncompressed size, the compressed size and the offset, in that
  // order, but only the values that do not fit in 32 bits.
  uint64_t next = 4;
  const auto wide = [&](uint64_t offset) {
    const uint64_t narrow = ReadLittleEndian(entry, offset, 4);
    return narrow == kInExtraField ? ReadLittleEndian(extra, std::exchange(next, next + 8), 8)
                                   : narrow;
  };
  wide(24);
  const uint64_t size = wide(20);
  const std::string_view local = absl::ClippedSubstr(file, wide(42));
  if (!local.starts_with("PK\3\4")) return BadInput("%s is not where the archive says", name);
  return ZipMember{
      name, absl::ClippedSubstr(
                local, 30 + ReadLittleEndian(local, 26, 2) + ReadLittleEndian(local, 28, 2), size)};
}

}  // namespace

absl::StatusOr<NpyArray> ParseNpy(std::string_view file) {
  if (!file.starts_with("\x93NUMPY")) return BadInput("it is not a .npy file");
  const size_t length_bytes = ReadLittleEndian(file, 6, 1) == 1 ? 2 : 4;
  const uint64_t length = ReadLittleEndian(file, 8, length_bytes);
  if (length > kMaxHeaderBytes) {
    return BadInput("its header has %d bytes, above the limit of %d", length, kMaxHeaderBytes);
  }
  const std::string_view header = absl::ClippedSubstr(file, 8 + length_bytes, length);
  NpyArray array = {.type = std::string(absl::StripPrefix(HeaderValue(header, "descr", "'"), "'")),
                    .bytes = absl::ClippedSubstr(file, 8 + length_bytes + header.size())};
  std::string_view shape = HeaderValue(header, "shape", ")");
  if (!absl::ConsumePrefix(&shape, "(")) return BadInput("its header has no shape");
  const std::string& type = array.type;
  if (type.size() != 3 || type.find_first_not_of("<|") != 1 || type.find_first_of("biuf") != 1 ||
      type.find_first_of("1248") != 2) {
    return BadInput("its type, '%s', is not a little-endian number", type);
  }
  int64_t bytes = type[2] - '0';
  for (const std::string_view text : absl::StrSplit(shape, ',', absl::SkipWhitespace())) {
    int64_t& size = array.shape.emplace_back();
    if (!absl::SimpleAtoi(text, &size) || size < 0 || __builtin_mul_overflow(bytes, size, &bytes)) {
      return BadInput("its shape, (%s), is not one", shape);
    }
  }
  if (HeaderValue(header, "fortran_order", ",}") != "False") {
    return BadInput("it is in column-major order; save numpy.ascontiguousarray of it");
  }
  if (bytes != std::ssize(array.bytes)) {
    return BadInput("its shape, (%s), takes %d bytes, and it has %d", shape, bytes,
                    array.bytes.size());
  }
  return array;
}

absl::StatusOr<std::map<std::string, NpyArray>> ParseNpz(std::string_view file) {
  // A ZIP file ends with a 22-byte record and a comment of at most 65,535 bytes.
  constexpr size_t kLongestEnd = 22 + 0xFFFF;
  constexpr size_t kLocatorBytes = 20;
  const std::string_view tail =
      file.substr(file.size() - std::min(file.size(), kLocatorBytes + kLongestEnd));
  const size_t end = tail.rfind("PK\5\6");
  if (end == std::string_view::npos) return BadInput("it is not a .npz file, or is cut short");
  uint64_t start = ReadLittleEndian(tail, end + 16, 4);
  if (end >= kLocatorBytes && tail.substr(end - kLocatorBytes).starts_with("PK\6\7")) {
    start = ReadLittleEndian(
        absl::ClippedSubstr(file, ReadLittleEndian(tail, end - kLocatorBytes + 8, 8)), 48, 8);
  }
  std::map<std::string, NpyArray> arrays;
  for (auto directory = absl::ClippedSubstr(file, start); directory.starts_with("PK\1\2");) {
    TM_ASSIGN_OR_RETURN(const ZipMember member, ConsumeZipMember(directory, file));
    const absl::StatusOr<NpyArray> array = ParseNpy(member.contents);
    TM_RETURN_IF_ERROR(At(member.name, array.status()));
    arrays[std::string(absl::StripSuffix(member.name, ".npy"))] = *array;
  }
  return arrays;
}

}  // namespace trainmark::dlrm
