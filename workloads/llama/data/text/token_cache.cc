#include "workloads/llama/data/text/token_cache.h"

#include <algorithm>
#include <memory>
#include <optional>
#include <utility>
#include <vector>

#include "absl/crc/crc32c.h"
#include "absl/strings/str_format.h"
#include "common/base/file_lock.h"
#include "common/base/machine.h"
#include "common/base/mapped_file.h"
#include "common/base/parallel.h"
#include "common/base/status.h"
#include "common/base/status_macros.h"
#include "common/base/stop_signals.h"
#include "common/data/checked_file.h"
#include "common/data/data_cache.h"
#include "common/formats/json.h"
#include "workloads/llama/data/text/chunks.h"

namespace trainmark::llama {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(TokenCacheState, is_complete, file, chunks, tokens, documents,
                                   open_checksum, documents_checksum, first_text, first_example,
                                   largest, place_of_largest)

namespace {

constexpr char kStateFile[] = "state";

uint32_t ExtendChecksum(uint32_t checksum, std::string_view bytes) {
  return static_cast<uint32_t>(absl::ExtendCrc32c(absl::crc32c_t{checksum}, bytes));
}

uint32_t FirstLabel(std::span<const Token> tokens) {
  if (tokens.empty()) return 0;
  return std::find_if(tokens.begin() + 1, tokens.end(),
                      [](Token token) { return token < kNoLoss; }) -
         tokens.begin();
}

// Appends chunks to the folder's files, after what its saved state covers.
class TokenWriter {
 public:
  static absl::StatusOr<TokenWriter> Open(const Path& folder, TokenCacheState state) {
    TM_ASSIGN_OR_RETURN(File tokens, File::OpenForAppending(folder / kTokensFile));
    TM_ASSIGN_OR_RETURN(File documents, File::OpenForAppending(folder / kDocumentsFile));
    if (file_size(tokens.path()) < state.tokens * sizeof(Token) ||
        file_size(documents.path()) < state.documents * sizeof(DocumentEntry)) {
      state = {};
    }
    TM_RETURN_IF_ERROR(tokens.Truncate(state.tokens * sizeof(Token)));
    TM_RETURN_IF_ERROR(documents.Truncate(state.documents * sizeof(DocumentEntry)));
    return TokenWriter(std::move(tokens), std::move(documents), std::move(state));
  }

  const TokenCacheState& state() const { return state_; }

  absl::Status Append(const FileChunk& chunk, const TokenizedChunk& result) {
    if (state_.first_text.empty()) state_.first_text = result.first_text;
    if (state_.first_example.empty()) state_.first_example = result.first_example;
    if (!state_.first_text.empty() && !state_.first_example.empty()) {
      return BadInput("%s is a text, and %s is an example; a split can have only one kind",
                      state_.first_text, state_.first_example);
    }
    if (std::cmp_greater(result.largest, state_.largest)) {
      state_.largest = result.largest;
      state_.place_of_largest = result.place_of_largest;
    }
    std::vector<DocumentEntry> entries;
    int64_t begin = 0;
    for (const int64_t end : result.ends) {
      const auto tokens = std::span(result.tokens).subspan(begin, end - begin);
      entries.push_back({state_.tokens + end, FirstLabel(tokens),
                         ExtendChecksum(std::exchange(state_.open_checksum, 0), BytesOf(tokens))});
      begin = end;
    }
    state_.open_checksum =
        ExtendChecksum(state_.open_checksum, BytesOf(std::span(result.tokens).subspan(begin)));
    state_.documents_checksum =
        ExtendChecksum(state_.documents_checksum, BytesOf(std::span(entries)));
    state_.tokens += result.tokens.size();
    state_.documents += entries.size();
    state_.file = chunk.file + chunk.is_last;
    state_.chunks = chunk.is_last ? 0 : state_.chunks + 1;
    TM_RETURN_IF_ERROR(tokens_.Append(BytesOf(std::span(result.tokens))));
    return documents_.Append(BytesOf(std::span(entries)));
  }

  absl::Status Save() {
    TM_RETURN_IF_ERROR(tokens_.Sync());
    TM_RETURN_IF_ERROR(documents_.Sync());
    // Unlike JSON text, CBOR keeps a path that is not UTF-8.
    std::string bytes;
    Json::to_cbor(state_, bytes);
    return WriteCacheRecord(tokens_.path().parent_path() / kStateFile, bytes);
  }

  absl::Status Finish() {
    constexpr size_t kBytesAtOnce = 512 * kTokenBlockBytes;
    TM_ASSIGN_OR_RETURN(const MappedFile tokens, MappedFile::Open(tokens_.path()));
    std::string checksums;
    for (size_t first = 0; first < tokens.contents().size(); first += kBytesAtOnce) {
      const std::string_view part = tokens.contents().substr(first, kBytesAtOnce);
      const std::vector<uint32_t> found = BlockChecksums(part, kTokenBlockBytes);
      checksums += BytesOf(std::span(found));
      MappedFile::Release(part);
    }
    TM_RETURN_IF_ERROR(WriteCacheRecord(tokens_.path().parent_path() / kChecksumsFile, checksums));
    state_.is_complete = true;
    return Save();
  }

 private:
  TokenWriter(File tokens, File documents, TokenCacheState state)
      : tokens_(std::move(tokens)), documents_(std::move(documents)), state_(std::move(state)) {}

  File tokens_;
  File documents_;
  TokenCacheState state_;
};

// Returns enough chunks to keep the threads busy for a while.
absl::StatusOr<std::vector<FileChunk>> ReadSomeChunks(ChunkReader& reader) {
  const size_t enough_bytes = (size_t{2} << 20) * ThreadCount();
  std::vector<FileChunk> chunks;
  for (size_t bytes = 0; bytes < enough_bytes && !reader.done();) {
    TM_ASSIGN_OR_RETURN(chunks.emplace_back(), reader.Next());
    bytes += chunks.back().text.size() + sizeof(TokenizedChunk);
  }
  return chunks;
}

absl::Status TokenizeTheRest(std::span<const Path> files, const absl::StatusOr<Codec>& codec,
                             TokenWriter& writer, Journal& journal) {
  constexpr int64_t kSaveEveryMs = 3000;
  constexpr int kSavesBetweenReports = 5;
  ChunkReader reader(files, codec, writer.state().file);
  // A gzipped file can only be read from its start.
  for (int64_t i = 0; i < writer.state().chunks; ++i) TM_RETURN_IF_ERROR(reader.Next().status());
  for (int64_t saved_ms = NowMilliseconds(), saves = 0; !reader.done();) {
    TM_ASSIGN_OR_RETURN(const std::vector<FileChunk> chunks, ReadSomeChunks(reader));
    std::vector<absl::StatusOr<TokenizedChunk>> results(chunks.size());
    ParallelFor(chunks.size(),
                [&](int64_t i) { results[i] = Tokenize(files[chunks[i].file], chunks[i], codec); });
    for (size_t i = 0; i < chunks.size(); ++i) {
      TM_RETURN_IF_ERROR(results[i].status());
      TM_RETURN_IF_ERROR(writer.Append(chunks[i], *results[i]));
    }
    if (saves > 0 && NowMilliseconds() - saved_ms < kSaveEveryMs && CaughtStopSignal() == 0)
      continue;
    TM_RETURN_IF_ERROR(writer.Save());
    TM_RETURN_IF_ERROR(CheckNotInterrupted());
    saved_ms = NowMilliseconds();
    if (++saves % kSavesBetweenReports != 0) continue;
    journal.Say(absl::StrFormat("%d tokens so far, in file %d of %d", writer.state().tokens,
                                chunks.back().file + 1, files.size()));
  }
  return writer.Finish();
}

}  // namespace

TokenCacheState ReadTokenCacheState(const Path& folder) {
  const std::optional<std::string> record = ReadCacheRecord(folder / kStateFile);
  return record ? Json::from_cbor(*record).get<TokenCacheState>() : TokenCacheState();
}

absl::StatusOr<TokenCacheState> FillTokenCache(const Path& folder, std::span<const Path> files,
                                               const absl::StatusOr<Codec>& codec,
                                               Journal& journal) {
  TM_RETURN_IF_ERROR(CreateFolder(folder));
  TM_ASSIGN_OR_RETURN(
      const std::unique_ptr<FileLock> lock, FileLock::Await(folder / "lock", [&] {
        journal.Say("waiting for another process, which is tokenising the same text");
      }));
  TokenCacheState saved = ReadTokenCacheState(folder);
  if (saved.is_complete) return saved;
  TM_ASSIGN_OR_RETURN(TokenWriter writer, TokenWriter::Open(folder, saved));
  const int64_t kept = writer.state().tokens;
  journal.Say(absl::StrFormat(
      "tokenising %s%s into %s%s", files.front().string(),
      files.size() > 1 ? absl::StrFormat(" and %d more", files.size() - 1) : "", folder.string(),
      kept > 0 ? absl::StrFormat(", going on after %d tokens", kept) : ""));
  TM_RETURN_IF_ERROR(TokenizeTheRest(files, codec, writer, journal));
  return writer.state();
}

}  // namespace trainmark::llama
