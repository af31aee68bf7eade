// Opens the files of --data, and says which of their documents each split reads.

#ifndef TRAINMARK_WORKLOADS_LLAMA_DATA_SOURCES_H_
#define TRAINMARK_WORKLOADS_LLAMA_DATA_SOURCES_H_

#include <cstdint>
#include <memory>
#include <string>

#include "absl/status/statusor.h"
#include "common/train/context.h"
#include "workloads/llama/data/documents.h"
#include "workloads/llama/data/layout.h"
#include "workloads/llama/data/sequences.h"
#include "workloads/llama/data/text/text_corpus.h"

namespace trainmark::llama {

struct Source {
  std::shared_ptr<const Documents> corpus;
  std::shared_ptr<const TextCorpus> examples = {};  // The same corpus, if it holds examples.
  std::string index_digest = {};
  std::string token_digest = {};  // May be empty.
  Selection selection = {};
};

struct Sources {
  Source training;  // It has no documents if the layout has no files for it.
  Source validation;
  bool samples_were_read = false;
};

// A layout with no file for validation gives it the last twentieth of its documents, like
// Megatron's
// --split 95,5. With fewer than twenty, it gives the last example, or the last twentieth of the
// tokens. Validation data that repeats the training data is refused.
//
// Megatron's data of up to 1 GiB is read once here, to check its tokens and identify them. Larger
// data is identified by its index, and its tokens are checked by `prepare` and whenever they are
// loaded.
absl::StatusOr<Sources> OpenSources(const WorkloadContext& context, const Layout& layout,
                                    int64_t vocabulary);

}  // namespace trainmark::llama

#endif  // TRAINMARK_WORKLOADS_LLAMA_DATA_SOURCES_H_
