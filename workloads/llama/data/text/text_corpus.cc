#include "workloads/llama/data/text/text_corpus.h"

#include <algorithm>
#include <optional>
#include <utility>

#include "absl/crc/crc32c.h"
#include "absl/strings/str_cat.h"
#include "common/base/sha256.h"
#include "common/base/status.h"
#include "common/base/status_macros.h"
#include "common/data/source_digest.h"
#include "workloads/llama/data/text/text_files.h"

namespace trainmark::llama {

absl::StatusOr<std::shared_ptr<const TextCorpus>> TextCorpus::Open(
    std::span<const Path> files, const absl::StatusOr<Codec>& codec, const DataCache& cache) {
  TM_ASSIGN_OR_RETURN(std::string facts, DigestSources(files, cache));
  for (const Path& file : files) facts += TextFormatOf(file) == TextFormat::kPlain ? 'p' : 'j';
  if (codec.ok()) facts += codec->digest;
  if (cache.root.empty()) return cache.Folder("").status();
  const Path folder = cache.root / "tokens-v1" / CacheKey(facts);

  TokenCacheState state = ReadTokenCacheState(folder);
  const bool was_cached = state.is_complete;
  if (!was_cached) {
    TM_ASSIGN_OR_RETURN(state, FillTokenCache(folder, files, codec, cache.journal));
  }
  if (state.tokens == 0) {
    return BadInput("%s%s holds no text", files.front().string(),
                    files.size() > 1 ? ", like the files beside it," : "");
  }

  const std::string remedy =
      absl::StrCat("remove ", folder.string(), ", and the text will be tokenised again");
  const std::optional<std::string> checksums = ReadCacheRecord(folder / kChecksumsFile);
  const absl::StatusOr<MappedFile> entries = MappedFile::Open(folder / kDocumentsFile);
  if (!checksums || !entries.ok() || !Exists(folder / kTokensFile) ||
      absl::ComputeCrc32c(entries->contents()) != absl::crc32c_t{state.documents_checksum}) {
    return BadInput("the cache is damaged; %s", remedy);
  }
  TM_ASSIGN_OR_RETURN(CheckedFile tokens, CheckedFile::Open(folder / kTokensFile, *checksums,
                                                            kTokenBlockBytes, remedy));
  TM_RETURN_IF_ERROR(tokens.VerifyIfAsked(cache));
  const std::string digest =
      Sha256().Add(*checksums).Add(absl::StrCat(state.documents_checksum)).Finish();
  return std::make_shared<const TextCorpus>(state, std::move(tokens), *entries, digest, was_cached);
}

TextCorpus::TextCorpus(TokenCacheState state, CheckedFile tokens, MappedFile entries,
                       std::string digest, bool was_cached)
    : state_(std::move(state)),
      tokens_(std::move(tokens)),
      entries_(std::move(entries)),
      digest_(std::move(digest)),
      was_cached_(was_cached) {}

absl::Status TextCorpus::CheckFits(int64_t vocabulary) const {
  if (state_.largest < vocabulary) return absl::OkStatus();
  return BadInput(
      "%s has the token %d, which is outside a vocabulary of %d; check model.vocabulary and the "
      "tokenizer",
      state_.place_of_largest, state_.largest, vocabulary);
}

absl::StatusOr<std::span<const Token>> TextCorpus::TokensOf(int64_t document, int64_t first,
                                                            int64_t count) const {
  TM_ASSIGN_OR_RETURN(
      const std::string_view bytes,
      tokens_.Read((StartOf(document) + first) * sizeof(Token), count * sizeof(Token)));
  return std::span(reinterpret_cast<const Token*>(bytes.data()), count);
}

absl::Status TextCorpus::Read(int64_t document, int64_t first, int64_t vocabulary,
                              std::span<int64_t> tokens) const {
  TM_RETURN_IF_ERROR(CheckFits(vocabulary));
  TM_ASSIGN_OR_RETURN(const std::span<const Token> stored,
                      TokensOf(document, first, tokens.size()));
  std::ranges::transform(stored, tokens.begin(), [](Token token) { return token & ~kNoLoss; });
  return absl::OkStatus();
}

}  // namespace trainmark::llama
