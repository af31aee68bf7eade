#include "workloads/llama/data/splits.h"

#include <algorithm>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "common/base/parallel.h"
#include "common/base/status.h"
#include "common/base/status_macros.h"
#include "workloads/llama/data/corpus.h"
#include "workloads/llama/data/examples.h"
#include "workloads/llama/data/layout.h"
#include "workloads/llama/data/sequences.h"
#include "workloads/llama/data/sources.h"
#include "workloads/llama/data/text/codec.h"
#include "workloads/llama/model/shape.h"

namespace trainmark::llama {
namespace {

absl::StatusOr<std::unique_ptr<Dataset>> Pack(std::string_view split, const Source& source,
                                              PackedSequences::Options options, Journal& journal) {
  options.index_digest = source.index_digest;
  options.token_digest = source.token_digest;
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

absl::StatusOr<std::unique_ptr<ExampleRows>> ListExamples(std::string_view split,
                                                          const Source& source,
                                                          const PackedSequences::Options& options,
                                                          Journal& journal) {
  if (source.selection.documents == 0)
    return BadInput("the data's only example goes to validation; add more");
  auto rows = std::make_unique<ExampleRows>(source.examples, source.selection, options.length,
                                            options.max_sequences);
  const ExampleRows::Counts& counts = rows->counts();
  const std::string report = absl::StrFormat(
      "%s has %d examples with %d tokens; %d were cut and %d dropped for "
      "input.sequence_length=%d%s",
      split, rows->size(), counts.tokens, counts.cut, counts.dropped_for_length, options.length,
      counts.without_labels == 0
          ? ""
          : absl::StrFormat(", and %d dropped for having no label", counts.without_labels));
  if (rows->size() == 0) return BadInput("%s; add data, or raise that length", report);
  journal.Say(report);
  return rows;
}

// The files of the benchmark llama31_8b are known by their numbers of documents.
std::vector<std::string> DeviationsFromC4(const Sources& sources) {
  constexpr std::pair<int64_t, int64_t> kDocuments = {45'608'611, 91'205};
  const std::pair found(sources.training.selection.documents,
                        sources.validation.selection.documents);
  if (found == kDocuments) return {};
  return {absl::StrFormat(
      "the data has %d training and %d validation documents, and the benchmark's has %d and %d",
      found.first, found.second, kDocuments.first, kDocuments.second)};
}

absl::StatusOr<Layout> LayoutFor(const WorkloadContext& context, Splits splits) {
  TM_ASSIGN_OR_RETURN(Layout layout,
                      FindData(context.data, context.config.Get<LlamaConfig>().input()));
  if (splits == Splits::kValidation && !layout.validation.empty()) layout.training.clear();
  if (splits != Splits::kValidation && layout.training.empty()) {
    return BadInput(
        "%s has only files that are named for validation; to train on one, add "
        "input.training_name=%s",
        context.data.string(), layout.validation[0].filename().string());
  }
  const auto list = [&](std::string_view what, std::span<const Path> files) {
    if (files.empty() || !IsFolder(context.data)) return;
    std::vector<std::string> names;
    for (const Path& file : files.first(std::min<size_t>(files.size(), 3)))
      names.push_back(file.lexically_relative(context.data).string());
    if (files.size() > names.size())
      names.push_back(absl::StrCat("and ", files.size() - names.size(), " more"));
    context.journal.Say(absl::StrCat(what, " ", absl::StrJoin(names, ", ")));
  };
  list(layout.validation.empty() ? "both splits read" : "training reads", layout.training);
  list("validation reads", layout.validation);
  list("note: not reading", layout.unread);
  if (splits == Splits::kValidation && layout.validation.empty()) {
    context.journal.Say(absl::StrCat(
        "note: evaluating the last 5% of the data; for all of a file, add input.validation_name=",
        layout.training.back().filename().string()));
  }
  return layout;
}

Data::SampleSize MeanSizeOf(const ExampleRows& rows, const LlamaConfig& config) {
  const double tokens = 1.0 * rows.counts().tokens / rows.size();
  const double labels = 1.0 * rows.counts().labels / rows.size();
  return {tokens,
          Shape(config.model()).FlopsOfSample(tokens, labels, /*frozen=*/config.lora().rank() > 0)};
}

}  // namespace

absl::StatusOr<Data> OpenSplits(const WorkloadContext& context, Splits splits, int64_t vocabulary) {
  const auto config = context.config.Get<LlamaConfig>();
  TM_ASSIGN_OR_RETURN(const Layout layout, LayoutFor(context, splits));
  TM_ASSIGN_OR_RETURN(Sources sources, OpenSources(context, layout, vocabulary));
  Data data = {.samples_were_read = sources.samples_were_read};
  if (config.lora().rank() == 0) data.recipe_deviations = DeviationsFromC4(sources);

  PackedSequences::Options options = {config.input().sequence_length(), vocabulary};
  Source& training = sources.training;
  if (splits != Splits::kValidation && training.examples) {
    TM_ASSIGN_OR_RETURN(auto rows, ListExamples("training", training, options, context.journal));
    data.mean_sample = MeanSizeOf(*rows, config);
    data.training = std::move(rows);
  } else if (splits != Splits::kValidation) {
    // A split that ends within a document keeps its order, or the end would move.
    if (training.selection.end_token == INT64_MAX) training.selection.seed = context.seed;
    TM_ASSIGN_OR_RETURN(data.training, Pack("training", training, options, context.journal));
  }
  if (splits == Splits::kTraining) return data;

  if (config.input().has_validation_sequences())
    options.max_sequences = config.input().validation_sequences();
  if (sources.validation.examples) {
    TM_ASSIGN_OR_RETURN(data.validation,
                        ListExamples("validation", sources.validation, options, context.journal));
  } else {
    TM_ASSIGN_OR_RETURN(data.validation,
                        Pack("validation", sources.validation, options, context.journal));
  }
  return data;
}

absl::StatusOr<std::optional<int64_t>> VocabularyFor(const Path& data, const InputConfig& input) {
  constexpr int64_t kLargestVocabulary = 10'000'000;  // The bound of model.vocabulary.
  if (!input.tokenizer().empty()) {
    TM_ASSIGN_OR_RETURN(const Codec codec, Codec::Open(input));
    return RoundUp(codec.tokenizer.size(), 64);
  }
  if (data.empty()) return std::nullopt;
  TM_ASSIGN_OR_RETURN(Layout layout, FindData(data, input));
  if (layout.is_text) return std::nullopt;
  layout.training.insert(layout.training.end(), layout.validation.begin(), layout.validation.end());
  TM_ASSIGN_OR_RETURN(const Corpus corpus, Corpus::Open(layout.training));
  TM_ASSIGN_OR_RETURN(const int64_t largest, corpus.Scan(kLargestVocabulary));
  return RoundUp(largest + 1, 64);
}

}  // namespace trainmark::llama
