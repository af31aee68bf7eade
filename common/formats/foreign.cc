#include "common/formats/foreign.h"

#include <span>

#include "common/base/status.h"
#include "common/base/status_macros.h"

namespace trainmark {
namespace {

using std::string_view_literals::operator""sv;

struct ForeignFormat {
  size_t offset;
  std::string_view signature;
  std::string_view name;
  std::string_view remedy;
};

constexpr std::string_view kWithImageMagick =
    "convert it, as with `magick mogrify -format jpg FILE`";

constexpr ForeignFormat kImageFormats[] = {
    {4, "ftyphei", "HEIC", kWithImageMagick},
    {4, "ftypavi", "AVIF", kWithImageMagick},
    {4, "ftypmif1", "HEIF", kWithImageMagick},
    {0, "\xFF\x0A", "JPEG XL", kWithImageMagick},
    {4, "JXL ", "JPEG XL", kWithImageMagick},
    {4, "jP  ", "JPEG 2000", kWithImageMagick},
    {0, "8BPS", "a Photoshop document", kWithImageMagick},
    {128, "DICM", "DICOM", kWithImageMagick},
};

constexpr ForeignFormat kTableFormats[] = {
    {0, "PAR1", "Parquet",
     "convert it, as with pandas.read_parquet(FILE).to_csv('train.csv', index=False)"},
    {0, "ARROW1", "Arrow's Feather",
     "convert it, as with pandas.read_feather(FILE).to_csv('train.csv', index=False)"},
    {0, "ORC", "ORC", "convert it, as with pandas.read_orc(FILE).to_csv('train.csv', index=False)"},
    {0, "\xD0\xCF\x11\xE0", "an Excel workbook", "save it as CSV"},
    {0, "PK\x03\x04", "a zip archive or an Excel workbook", "unzip it, or save it as CSV"},
    {0, "{\"", "JSON",
     "convert it, as with pandas.read_json(FILE, lines=True).to_csv('train.csv', index=False)"},
    {257, "ustar", "a tar archive", "unpack it with `tar -xf FILE`"},
};

constexpr ForeignFormat kTextFormats[] = {
    {0, "PAR1\x15", "Parquet",
     "convert it, as with pandas.read_parquet(FILE).to_json('train.jsonl', orient='records', "
     "lines=True)"},
    {0, "%PDF-", "a PDF document", "extract its text, as with `pdftotext FILE`"},
    {257, "ustar\0"sv, "a tar archive", "unpack it with `tar -xf FILE`"},
    {257, "ustar  \0"sv, "a tar archive", "unpack it with `tar -xf FILE`"},
};

constexpr ForeignFormat kContainers[] = {
    {0, "PK\x03\x04", "a zip archive", "unpack it with `unzip FILE`"},
    {0, "7z\xBC\xAF", "a 7-Zip archive", "unpack it with `7z x FILE`"},
    {0, "\x1F\x8B", "compressed by gzip", "decompress it with `gunzip FILE`"},
    {0, "BZh", "compressed by bzip2", "decompress it with `bunzip2 FILE`"},
    {0,
     "\xFD"
     "7zXZ\0"sv,
     "compressed by xz", "decompress it with `unxz FILE`"},
    {0, "\x28\xB5\x2F\xFD", "compressed by Zstandard", "decompress it with `unzstd FILE`"},
    {0, "version https://git-lfs", "a Git LFS pointer", "fetch its contents with `git lfs pull`"},
};

absl::Status RefuseAnyOf(std::span<const ForeignFormat> formats, std::string_view start) {
  for (const auto& [offset, signature, name, remedy] : formats) {
    if (offset > start.size() || !start.substr(offset).starts_with(signature)) continue;
    return BadInput("it is %s, which is not read; %s", name, remedy);
  }
  return absl::OkStatus();
}

}  // namespace

absl::Status RefuseForeignImage(std::string_view start) {
  TM_RETURN_IF_ERROR(RefuseAnyOf(kImageFormats, start));
  return RefuseAnyOf(kContainers, start);
}

absl::Status RefuseForeignText(std::string_view start) {
  TM_RETURN_IF_ERROR(RefuseAnyOf(kTextFormats, start));
  return RefuseAnyOf(kContainers, start);
}

absl::Status RefuseForeignTable(std::string_view start) {
  TM_RETURN_IF_ERROR(RefuseAnyOf(kTableFormats, start));
  return RefuseAnyOf(kContainers, start);
}

}  // namespace trainmark
