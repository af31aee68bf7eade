#include "workloads/llama/data/text/chunks.h"

#include <algorithm>
#include <string_view>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "common/base/status.h"
#include "common/base/status_macros.h"
#include "workloads/llama/data/text/record.h"
#include "workloads/llama/data/text/text_files.h"

namespace trainmark::llama {
namespace {

// How far on each side of a cut the tokens are compared. An added token fits within it.
constexpr size_t kWindow = 2 * kMaxAddedTokenBytes;

bool CutChangesNoToken(const Tokenizer& tokenizer, std::string_view text, size_t cut) {
  const auto start_of_character = [&](size_t place) {
    for (int i = 0; i < 3 && (text[place] & 0xC0) == 0x80; ++i) --place;
    return place;
  };
  const size_t begin = start_of_character(cut - kWindow);
  const size_t end = start_of_character(cut + kWindow);
  std::vector<Token> whole, parts;
  // Any error will come up again, with its line, when the chunk is tokenised.
  return !tokenizer.Encode(text.substr(begin, end - begin), whole).ok() ||
         !tokenizer.Encode(text.substr(begin, cut - begin), parts).ok() ||
         !tokenizer.Encode(text.substr(cut, end - cut), parts).ok() || whole == parts;
}

// Looks for a cut at either end of the last few runs of white space. Returns 0 if there is none.
size_t LastSafeCut(const Tokenizer& tokenizer, std::string_view text) {
  if (text.size() < 4 * kWindow) return 0;
  int tries = 64;
  for (size_t cut = text.size() - kWindow - 1; cut > 2 * kWindow && tries > 0; --cut) {
    if (absl::ascii_isspace(text[cut - 1]) == absl::ascii_isspace(text[cut])) continue;
    if (CutChangesNoToken(tokenizer, text, cut)) return cut;
    --tries;
  }
  return 0;
}

// Updates the chunk's largest token with those from `first` on, which came from `place()`.
void NoteLargest(int64_t first, absl::FunctionRef<std::string()> place, TokenizedChunk& result) {
  Token largest = 0;
  for (const Token token : std::span(result.tokens).subspan(first))
    largest = std::max(largest, token & ~kNoLoss);
  if (largest <= result.largest) return;
  result.largest = largest;
  result.place_of_largest = place();
}

absl::StatusOr<TokenizedChunk> TokenizePlain(const Path& file, const TextChunk& chunk,
                                             const Codec& codec) {
  TokenizedChunk result;
  if (chunk.is_first && chunk.is_last && absl::StripAsciiWhitespace(chunk.text).empty())
    return result;
  if (chunk.is_first) result.tokens = codec.tokenizer.prefix();
  if (const absl::Status status = codec.tokenizer.Encode(chunk.text, result.tokens); !status.ok()) {
    TM_RETURN_IF_ERROR(ForEachLine(file, chunk, [&](std::string_view line, int64_t /*number*/) {
      return codec.tokenizer.Encode(line, result.tokens);
    }));
    return At(file.string(), status);
  }
  if (chunk.is_last) {
    result.tokens.push_back(codec.end);
    result.ends.push_back(result.tokens.size());
  }
  result.first_text = file.string();
  NoteLargest(0, [&] { return file.string(); }, result);
  return result;
}

}  // namespace

absl::StatusOr<FileChunk> ChunkReader::Next() {
  const Path& file = files_[file_];
  const bool is_plain = TextFormatOf(file) == TextFormat::kPlain;
  if (is_plain) TM_RETURN_IF_ERROR(codec_.status());
  if (!reader_) {
    TM_ASSIGN_OR_RETURN(reader_, TextReader::Open(file));
  }
  TM_ASSIGN_OR_RETURN(TextChunk text, reader_->Next([&](std::string_view pending) {
    return is_plain ? LastSafeCut(codec_->tokenizer, pending) : WholeLines(pending);
  }));
  FileChunk chunk = {std::move(text), file_};
  if (reader_->done()) {
    reader_.reset();
    ++file_;
  }
  return chunk;
}

absl::StatusOr<TokenizedChunk> Tokenize(const Path& file, const TextChunk& chunk,
                                        const absl::StatusOr<Codec>& codec) {
  if (TextFormatOf(file) == TextFormat::kPlain) return TokenizePlain(file, chunk, *codec);
  TokenizedChunk result;
  RecordParser parser;
  bool needs_codec = false;
  const absl::Status status =
      ForEachLine(file, chunk, [&](std::string_view line, int64_t number) -> absl::Status {
        const auto place = [&] { return absl::StrCat(file.string(), ", line ", number); };
        TM_ASSIGN_OR_RETURN(const Record record, parser.Parse(line));
        const int64_t first = result.tokens.size();
        if (record.tokens) {
          result.tokens.insert(result.tokens.end(), record.tokens->begin(), record.tokens->end());
        } else {
          needs_codec = true;
          TM_RETURN_IF_ERROR(codec.status());
          TM_RETURN_IF_ERROR(codec->Encode(record, result.tokens));
        }
        result.ends.push_back(result.tokens.size());
        std::string& first_of_kind = record.text ? result.first_text : result.first_example;
        if (first_of_kind.empty()) first_of_kind = place();
        NoteLargest(first, place, result);
        return absl::OkStatus();
      });
  // A fault of the tokenizer is not that of a line.
  TM_RETURN_IF_ERROR(needs_codec && !codec.ok() ? codec.status() : status);
  return result;
}

}  // namespace trainmark::llama
