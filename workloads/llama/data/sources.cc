#include "workloads/llama/data/sources.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/str_join.h"
#include "common/base/status.h"
#include "common/base/status_macros.h"
#include "common/data/overlap.h"
#include "common/formats/run_files.h"
#include "workloads/llama/config.pb.h"
#include "workloads/llama/data/corpus.h"
#include "workloads/llama/data/text/codec.h"

namespace trainmark::llama {
namespace {

// Takes the last part of `training` away, and returns it.
Source HoldOut(Source& training) {
  constexpr int64_t kHeldOutPart = 20;
  Source validation = training;
  const int64_t documents = training.corpus->documents();
  if (documents >= kHeldOutPart || training.examples) {
    validation.selection.documents =
        std::max<int64_t>((documents + kHeldOutPart / 2) / kHeldOutPart, 1);
    training.selection.documents -= validation.selection.documents;
    validation.selection.first_document = training.selection.documents;
    return validation;
  }
  int64_t tokens = 0;
  for (int64_t i = 0; i < documents; ++i) tokens += training.corpus->LengthOf(i);
  training.selection.end_token = validation.selection.first_token = tokens - tokens / kHeldOutPart;
  return validation;
}

absl::StatusOr<Sources> OpenPairs(const WorkloadContext& context, const Layout& layout,
                                  int64_t vocabulary) {
  constexpr int64_t kMaxBytesToReadAtOpen = int64_t{1} << 30;
  TM_ASSIGN_OR_RETURN(Corpus training, Corpus::Open(layout.training));
  TM_ASSIGN_OR_RETURN(Corpus validation, Corpus::Open(layout.validation));
  const bool small = training.bytes() + validation.bytes() <= kMaxBytesToReadAtOpen;
  std::vector<std::vector<std::string>> identities;
  const auto open = [&](Corpus& corpus) -> absl::StatusOr<Source> {
    if (small || context.data_cache().verifies_whole_files)
      TM_RETURN_IF_ERROR(corpus.Scan(vocabulary).status());
    const std::vector<std::string> indices = corpus.IndexDigests();
    const std::vector<std::string> tokens =
        small ? corpus.TokenDigests() : std::vector<std::string>();
    // Documents of one length give equal indices, so the tokens decide where they are known.
    identities.push_back(small ? tokens : indices);
    const Selection all = {.documents = corpus.documents()};
    return Source{std::make_shared<const Corpus>(std::move(corpus)), /*examples=*/nullptr,
                  absl::StrJoin(indices, ","), absl::StrJoin(tokens, ","), all};
  };
  Sources sources;
  sources.samples_were_read = small;
  TM_ASSIGN_OR_RETURN(sources.training, open(training));
  TM_ASSIGN_OR_RETURN(sources.validation,
                      layout.validation.empty() ? HoldOut(sources.training) : open(validation));
  if (identities.size() == 2 && !context.allow.overlapping_splits() &&
      std::ranges::find_first_of(identities[0], identities[1]) != identities[0].end()) {
    return BadInput(
        "a validation pair in %s is a copy of a training pair; remove it, or add "
        "allow.overlapping_splits=true",
        context.data.string());
  }
  return sources;
}

// Returns how many validation documents have the length and the checksum of a training document.
int64_t CountRepeats(const TextCorpus& training, const Selection& trained,
                     const TextCorpus& validation, const Selection& validated) {
  const auto identity = [](const TextCorpus& corpus, int64_t document) {
    return std::pair(corpus.LengthOf(document), corpus.EntryOf(document).checksum);
  };
  absl::flat_hash_map<std::pair<int64_t, uint32_t>, int64_t> unseen;
  for (int64_t i = 0; i < validated.documents; ++i)
    ++unseen[identity(validation, validated.first_document + i)];
  int64_t repeats = 0;
  for (int64_t i = 0; i < trained.documents; ++i) {
    if (const auto copies = unseen.extract(identity(training, i))) repeats += copies.mapped();
  }
  return repeats;
}

absl::StatusOr<Sources> OpenTexts(const WorkloadContext& context, const Layout& layout,
                                  int64_t vocabulary) {
  InputConfig input = context.config.Get<LlamaConfig>().input();
  // A resumed run has its own copy of the tokenizer.
  if (!context.out.empty() && Exists(context.out / kConfigFile) &&
      Exists(context.out / kTokenizerFolder)) {
    input.set_tokenizer((context.out / kTokenizerFolder).string());
  }
  const absl::StatusOr<Codec> codec = Codec::Open(input);
  Sources sources;
  std::vector<std::shared_ptr<const TextCorpus>> corpora;
  const auto open = [&](const std::vector<Path>& files) -> absl::StatusOr<Source> {
    if (files.empty()) return Source();
    TM_ASSIGN_OR_RETURN(const auto corpus, TextCorpus::Open(files, codec, context.data_cache()));
    TM_RETURN_IF_ERROR(corpus->CheckFits(vocabulary));
    corpora.push_back(corpus);
    sources.samples_were_read |= !corpus->was_cached();
    return Source{.corpus = corpus,
                  .examples = corpus->has_examples() ? corpus : nullptr,
                  .index_digest = corpus->digest(),
                  .selection = {.documents = corpus->documents()}};
  };
  TM_ASSIGN_OR_RETURN(sources.training, open(layout.training));
  TM_ASSIGN_OR_RETURN(sources.validation, layout.validation.empty() ? HoldOut(sources.training)
                                                                    : open(layout.validation));
  // Splits that were cut by tokens share a document, but no part of it.
  if (sources.validation.selection.first_token > 0) return sources;
  TM_RETURN_IF_ERROR(CheckOverlap(CountRepeats(*corpora.front(), sources.training.selection,
                                               *corpora.back(), sources.validation.selection),
                                  sources.validation.selection.documents,
                                  sources.validation.examples ? "examples" : "documents",
                                  context.allow.overlapping_splits(), context.journal));
  return sources;
}

}  // namespace

absl::StatusOr<Sources> OpenSources(const WorkloadContext& context, const Layout& layout,
                                    int64_t vocabulary) {
  return layout.is_text ? OpenTexts(context, layout, vocabulary)
                        : OpenPairs(context, layout, vocabulary);
}

}  // namespace trainmark::llama
