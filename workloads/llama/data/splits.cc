#include "workloads/llama/data/splits.h"

#include <algorithm>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "common/base/parallel.h"
#include "common/base/status.h"
#include "common/base/status_macros.h"
#include "workloads/llama/data/corpus.h"
#include "workloads/llama/data/layout.h"
#include "workloads/llama/data/sequences.h"

namespace trainmark::llama {
namespace {

constexpr int64_t kMaxBytesToReadAtOpen = int64_t{1} << 30;
constexpr int64_t kHeldOutPart = 20;

// A corpus with its digests, and the part of it that a split reads.
struct Source {
  std::shared_ptr<const Corpus> corpus;
  std::vector<std::string> index_digests;
  std::vector<std::string> token_digests;  // Empty for large data.
  Selection selection;
};

absl::StatusOr<Source> OpenSource(Corpus opened, int64_t vocabulary, bool small, bool checks_all) {
  const auto corpus = std::make_shared<const Corpus>(std::move(opened));
  if (small || checks_all) TM_RETURN_IF_ERROR(corpus->Scan(vocabulary).status());
  return Source{corpus,
                corpus->IndexDigests(),
                small ? corpus->TokenDigests() : std::vector<std::string>(),
                {.documents = corpus->documents()}};
}

// Takes the last part of `training` away, and returns it.
Source HoldOut(Source& training) {
  Source validation = training;
  const int64_t documents = training.corpus->documents();
  if (documents >= kHeldOutPart) {
    validation.selection.documents = (documents + kHeldOutPart / 2) / kHeldOutPart;
    training.selection.documents -= validation.selection.documents;
    validation.selection.first_document = training.selection.documents;
    return validation;
  }
  int64_t tokens = 0;
  for (int64_t i = 0; i < documents; ++i) tokens += training.corpus->LengthOf(i);
  training.selection.end_token = validation.selection.first_token = tokens - tokens / kHeldOutPart;
  return validation;
}

bool SharesAPair(const Source& training, const Source& validation) {
  // Documents of one length give equal indices, so the tokens decide where they are known.
  const auto digests =
      training.token_digests.empty() ? &Source::index_digests : &Source::token_digests;
  return std::ranges::find_first_of(training.*digests, validation.*digests) !=
         (training.*digests).end();
}

absl::StatusOr<std::unique_ptr<Dataset>> Pack(std::string_view split, const Source& source,
                                              PackedSequences::Options options, Journal& journal) {
  options.index_digest = absl::StrJoin(source.index_digests, ",");
  options.token_digest = absl::StrJoin(source.token_digests, ",");
  auto sequences = std::make_unique<PackedSequences>(source.corpus, source.selection, options);
  if (sequences->size() == 0) {
    return BadInput(
        "%s gets %d tokens, and one sequence takes %d; add data, or lower input.sequence_length",
        split, sequences->tokens(), options.length + 1);
  }
  journal.Say(absl::StrFormat("%s has %d tokens of %d documents, and reads %d sequences of %d",
                              split, sequences->tokens(), source.selection.documents,
                              sequences->size(), options.length));
  return sequences;
}

// The benchmark's files are known by their numbers of documents.
std::vector<std::string> DeviationsFromC4(const Source& training, const Source& validation) {
  constexpr std::pair<int64_t, int64_t> kDocuments = {45'608'611, 91'205};
  const std::pair found(training.selection.documents, validation.selection.documents);
  if (found == kDocuments) return {};
  return {absl::StrFormat(
      "the data has %d training and %d validation documents, and the benchmark's has %d and %d",
      found.first, found.second, kDocuments.first, kDocuments.second)};
}

}  // namespace

absl::StatusOr<Data> OpenSplits(const WorkloadContext& context, Splits splits, int64_t vocabulary) {
  const InputConfig input = context.config.Get<LlamaConfig>().input();
  TM_ASSIGN_OR_RETURN(Layout layout, FindPairs(context.data, input));
  const bool holds_out = layout.validation.empty();
  if (splits == Splits::kValidation && !holds_out) layout.training.clear();
  if (splits != Splits::kValidation && layout.training.empty()) {
    return BadInput("%s has only pairs that are named for validation, and none to train on",
                    context.data.string());
  }
  TM_ASSIGN_OR_RETURN(Corpus training_pairs, Corpus::Open(layout.training));
  TM_ASSIGN_OR_RETURN(Corpus validation_pairs, Corpus::Open(layout.validation));
  const bool small = training_pairs.bytes() + validation_pairs.bytes() <= kMaxBytesToReadAtOpen;
  const auto open = [&](Corpus& corpus) {
    return OpenSource(std::move(corpus), vocabulary, small,
                      context.data_cache().verifies_whole_files);
  };
  TM_ASSIGN_OR_RETURN(Source training, open(training_pairs));
  TM_ASSIGN_OR_RETURN(const Source validation,
                      holds_out ? HoldOut(training) : open(validation_pairs));
  if (!holds_out && SharesAPair(training, validation) && !context.allow.overlapping_splits()) {
    return BadInput(
        "a validation pair in %s is a copy of a training pair; remove it, or add "
        "allow.overlapping_splits=true",
        context.data.string());
  }
  if (holds_out && splits == Splits::kValidation) {
    context.journal.Say(absl::StrCat(
        "note: evaluating the last 5% of the data; for all of a file, add input.validation_name=",
        layout.training.back().filename().string()));
  }
  // A split that ends within a document keeps its order, or the end would move.
  if (training.selection.end_token == INT64_MAX) training.selection.seed = context.seed;

  Data data = {.samples_were_read = small,
               .recipe_deviations = DeviationsFromC4(training, validation)};
  PackedSequences::Options options = {input.sequence_length(), vocabulary};
  if (splits != Splits::kValidation) {
    TM_ASSIGN_OR_RETURN(data.training, Pack("training", training, options, context.journal));
  }
  if (splits == Splits::kTraining) return data;
  if (input.has_validation_sequences()) options.max_sequences = input.validation_sequences();
  TM_ASSIGN_OR_RETURN(data.validation, Pack("validation", validation, options, context.journal));
  return data;
}

absl::StatusOr<int64_t> VocabularyFor(const Path& data, const InputConfig& input) {
  constexpr int64_t kLargestVocabulary = 10'000'000;  // The bound of model.vocabulary.
  TM_ASSIGN_OR_RETURN(Layout layout, FindPairs(data, input));
  layout.training.insert(layout.training.end(), layout.validation.begin(), layout.validation.end());
  TM_ASSIGN_OR_RETURN(const Corpus corpus, Corpus::Open(layout.training));
  TM_ASSIGN_OR_RETURN(const int64_t largest, corpus.Scan(kLargestVocabulary));
  return RoundUp(largest + 1, 64);
}

}  // namespace trainmark::llama
