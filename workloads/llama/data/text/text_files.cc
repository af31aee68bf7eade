#include "workloads/llama/data/text/text_files.h"

#include <string>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "common/base/status.h"

namespace trainmark::llama {

std::optional<TextFormat> TextFormatOf(const Path& file) {
  const std::string name = absl::AsciiStrToLower(file.filename().string());
  const Path ending = Path(absl::StripSuffix(name, ".gz")).extension();
  if (ending == ".jsonl" || ending == ".json" || ending == ".ndjson") return TextFormat::kJsonLines;
  if (ending == ".txt" || ending == ".text" || ending == ".md" || ending == ".raw")
    return TextFormat::kPlain;
  return std::nullopt;
}

absl::Status ForEachLine(
    const Path& file, const TextChunk& chunk,
    absl::FunctionRef<absl::Status(std::string_view line, int64_t number)> visit) {
  for (int64_t next = chunk.first_line;
       const std::string_view line : absl::StrSplit(chunk.text, '\n')) {
    const int64_t number = next++;
    if (absl::StripAsciiWhitespace(line).empty()) continue;
    // Files that were joined have a byte-order mark at the start of each part.
    const absl::Status status = visit(absl::StripPrefix(line, "\xEF\xBB\xBF"), number);
    if (!status.ok()) return At(absl::StrCat(file.string(), ", line ", number), status);
  }
  return absl::OkStatus();
}

}  // namespace trainmark::llama
