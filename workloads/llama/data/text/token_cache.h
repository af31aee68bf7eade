// Tokenises files of text into a folder of the cache. docs/formats.md describes the folder.

#ifndef TRAINMARK_WORKLOADS_LLAMA_DATA_TEXT_TOKEN_CACHE_H_
#define TRAINMARK_WORKLOADS_LLAMA_DATA_TEXT_TOKEN_CACHE_H_

#include <cstdint>
#include <span>
#include <string>

#include "absl/status/statusor.h"
#include "common/base/files.h"
#include "common/logging/journal.h"
#include "workloads/llama/data/text/codec.h"

namespace trainmark::llama {

inline constexpr char kTokensFile[] = "tokens.bin";
inline constexpr char kDocumentsFile[] = "documents.bin";
inline constexpr char kChecksumsFile[] = "checksums";
inline constexpr int64_t kTokenBlockBytes = 1 << 16;

// An element of kDocumentsFile.
struct DocumentEntry {
  int64_t end;  // The number of tokens up to the document's end.
  // In an example, the place of the first token after the first that has a loss, or else its
  // length.
  uint32_t first_label;
  uint32_t checksum;  // The CRC-32C of its tokens, by which copies of it are found.
};

// How far tokenising has come, and what it has found.
struct TokenCacheState {
  bool is_complete = false;
  int64_t file = 0;    // The file to go on with,
  int64_t chunks = 0;  // and how many of its chunks are done.
  int64_t tokens = 0;
  int64_t documents = 0;
  uint32_t open_checksum = 0;       // Of the tokens of a document that has not ended.
  uint32_t documents_checksum = 0;  // Of kDocumentsFile.
  std::string first_text = {};      // As in TokenizedChunk.
  std::string first_example = {};
  int64_t largest = 0;
  std::string place_of_largest = {};
};

// Returns the state that was last saved in `folder`, which is the initial state if there is none.
TokenCacheState ReadTokenCacheState(const Path& folder);

// Tokenises what `folder` still lacks of `files`, on all threads and in memory that does not grow
// with the files. It saves its state every few seconds, so an interrupted call loses no more than
// that. If another process is at work on the folder, it waits for that.
absl::StatusOr<TokenCacheState> FillTokenCache(const Path& folder, std::span<const Path> files,
                                               const absl::StatusOr<Codec>& codec,
                                               Journal& journal);

}  // namespace trainmark::llama

#endif  // TRAINMARK_WORKLOADS_LLAMA_DATA_TEXT_TOKEN_CACHE_H_
