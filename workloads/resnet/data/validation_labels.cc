#include "workloads/resnet/data/validation_labels.h"

#include <algorithm>
#include <map>
#include <string_view>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_split.h"
#include "common/base/mapped_file.h"
#include "common/base/status.h"
#include "common/base/status_macros.h"
#include "common/formats/tar.h"
#include "zlib.h"

namespace trainmark::resnet {
namespace {

constexpr std::string_view kDevkit = "ILSVRC2012_devkit_t12";
constexpr std::string_view kSynsetsFile = "data/meta.mat";
constexpr std::string_view kNumbersFile = "data/ILSVRC2012_validation_ground_truth.txt";
constexpr size_t kMaxInflatedBytes = 64 << 20;

// Each line starts with an image and its class. What follows, such as boxes, is ignored.
absl::StatusOr<LabelList> ReadLabelTable(const Path& file) {
  TM_ASSIGN_OR_RETURN(const std::string text, ReadTextFile(file));
  LabelList labels;
  for (int number = 0; const std::string_view line : absl::StrSplit(text, '\n')) {
    ++number;
    const std::vector<std::string> words =
        absl::StrSplit(line, absl::ByAnyChar(",;\t \""), absl::SkipEmpty());
    if (words.empty()) continue;
    if (words.size() == 1) return BadInput("%s, line %d: it has no class", file.string(), number);
    if (labels.try_emplace(Path(words[0]).stem().string(), words[1]).first->second != words[1]) {
      return BadInput("%s, line %d: it gives %s a second class", file.string(), number, words[0]);
    }
  }
  return labels;
}

// Takes both gzip's and zlib's framing.
absl::StatusOr<std::string> Inflate(std::string_view packed) {
  std::string bytes(kMaxInflatedBytes, '\0');
  z_stream stream = {.next_in = reinterpret_cast<Bytef*>(const_cast<char*>(packed.data())),
                     .avail_in = static_cast<uInt>(packed.size()),
                     .next_out = reinterpret_cast<Bytef*>(bytes.data()),
                     .avail_out = kMaxInflatedBytes};
  constexpr int kAnyFraming = 32 + MAX_WBITS;
  const bool whole =
      inflateInit2(&stream, kAnyFraming) == Z_OK && inflate(&stream, Z_FINISH) == Z_STREAM_END;
  bytes.resize(stream.total_out);
  inflateEnd(&stream);
  if (!whole) return BadInput("it is damaged, or holds more than %d bytes", kMaxInflatedBytes);
  return bytes;
}

// The devkit's MATLAB file has one array of structs, in the order of the classes' numbers. The only
// strings in it that are an "n" and eight digits are the synsets' ids, so the structs are not
// parsed.
absl::StatusOr<std::vector<std::string>> SynsetsIn(std::string_view matlab) {
  constexpr size_t kHeaderBytes = 128;
  constexpr size_t kTagBytes = 8;
  constexpr char kCompressedType = 15;
  if (matlab.size() < kHeaderBytes + kTagBytes) return BadInput("it is cut short");
  std::string bytes(matlab.substr(kHeaderBytes + kTagBytes));
  if (matlab[kHeaderBytes] == kCompressedType) {
    TM_ASSIGN_OR_RETURN(bytes, Inflate(bytes));
  }
  // Characters may be stored in one byte or in two.
  std::erase(bytes, '\0');
  constexpr int kDigits = 8;
  std::vector<std::string> synsets;
  for (size_t at = 0; (at = bytes.find('n', at)) != std::string::npos; ++at) {
    const std::string_view digits = std::string_view(bytes).substr(at + 1, kDigits);
    if (std::ranges::count_if(digits, absl::ascii_isdigit) == kDigits)
      synsets.push_back(absl::StrCat("n", digits));
  }
  return synsets;
}

// `numbers` has each image's class, counted from 1, in the order of the images' names.
absl::StatusOr<LabelList> ParseDevkit(std::string_view matlab, std::string_view numbers) {
  const absl::StatusOr<std::vector<std::string>> synsets = SynsetsIn(matlab);
  TM_RETURN_IF_ERROR(At(kSynsetsFile, synsets.status()));
  LabelList labels;
  for (const std::string_view line : absl::StrSplit(numbers, '\n', absl::SkipWhitespace())) {
    size_t number = 0;
    if (!absl::SimpleAtoi(line, &number) || number < 1 || number > synsets->size()) {
      return BadInput("%s: entry %d is not the number of a class", kNumbersFile, labels.size() + 1);
    }
    labels.emplace(absl::StrFormat("ILSVRC2012_val_%08d", labels.size() + 1),
                   (*synsets)[number - 1]);
  }
  return labels;
}

absl::StatusOr<LabelList> ReadDevkit(const Path& devkit) {
  if (IsFolder(devkit)) {
    TM_ASSIGN_OR_RETURN(const std::string matlab, ReadFile(devkit / kSynsetsFile));
    TM_ASSIGN_OR_RETURN(const std::string numbers, ReadTextFile(devkit / kNumbersFile));
    return ParseDevkit(matlab, numbers);
  }
  TM_ASSIGN_OR_RETURN(const MappedFile packed, MappedFile::Open(devkit));
  TM_ASSIGN_OR_RETURN(const std::string archive, Inflate(packed.contents()));
  TM_ASSIGN_OR_RETURN(const std::vector<TarMember> members, ParseTar(archive));
  std::map<std::string, std::string_view> files;
  for (const auto& [name, contents] : members) files[name.substr(name.find('/') + 1)] = contents;
  return ParseDevkit(files[std::string(kSynsetsFile)], files[std::string(kNumbersFile)]);
}

}  // namespace

absl::StatusOr<LabelList> ReadLabelList(std::span<const Path> folders) {
  for (const Path& folder : folders) {
    for (const char* name : {"LOC_val_solution.csv", "val_annotations.txt"}) {
      TM_ASSIGN_OR_RETURN(const Path file, ResolveIgnoringCase(folder, name));
      if (Exists(file)) return ReadLabelTable(file);
    }
    for (const char* ending : {"", ".tar.gz"}) {
      const Path devkit = folder / absl::StrCat(kDevkit, ending);
      if (!Exists(devkit)) continue;
      absl::StatusOr<LabelList> labels = ReadDevkit(devkit);
      TM_RETURN_IF_ERROR(At(devkit.string(), labels.status()));
      return labels;
    }
  }
  return LabelList();
}

}  // namespace trainmark::resnet
