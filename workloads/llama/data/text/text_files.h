// Tells files of text by their names, and walks through their lines.

#ifndef TRAINMARK_WORKLOADS_LLAMA_DATA_TEXT_TEXT_FILES_H_
#define TRAINMARK_WORKLOADS_LLAMA_DATA_TEXT_TEXT_FILES_H_

#include <cstdint>
#include <optional>
#include <string_view>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "common/base/files.h"
#include "common/text/text_reader.h"

namespace trainmark::llama {

enum class TextFormat { kPlain, kJsonLines };

// Goes by the ending, in any letter case and before any ".gz".
std::optional<TextFormat> TextFormatOf(const Path& file);

// Calls `visit` with each line that is not blank, and its number. An error gets the file and line.
absl::Status ForEachLine(
    const Path& file, const TextChunk& chunk,
    absl::FunctionRef<absl::Status(std::string_view line, int64_t number)> visit);

}  // namespace trainmark::llama

#endif  // TRAINMARK_WORKLOADS_LLAMA_DATA_TEXT_TEXT_FILES_H_
