#include "workloads/llama/eval/predict.h"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <span>

#include "absl/strings/str_cat.h"
#include "common/base/status_macros.h"
#include "common/device/precision.h"
#include "workloads/llama/config.pb.h"
#include "workloads/llama/data/corpus.h"
#include "workloads/llama/model/shape.h"

namespace trainmark::llama {
namespace {

// Returns the sum of the losses of all the document's tokens but the first.
absl::StatusOr<double> LossOf(const Corpus& corpus, int64_t document, const LlamaConfig& config,
                              Decoder& model) {
  const int64_t length = corpus.LengthOf(document);
  const int64_t piece = config.input().sequence_length();
  double loss = 0;
  for (int64_t first = 0; first + 1 < length; first += piece) {
    torch::Tensor tokens = torch::empty({1, std::min(piece + 1, length - first)}, torch::kLong);
    TM_RETURN_IF_ERROR(corpus.Read(document, first, Shape(config.model()).vocabulary,
                                   std::span(tokens.data_ptr<int64_t>(), tokens.numel())));
    tokens = tokens.to(model.weights().device());
    loss += model.TokenLosses(tokens.slice(1, 0, -1), tokens.slice(1, 1))
                .sum(torch::kDouble)
                .item<double>();
  }
  return loss;
}

}  // namespace

absl::Status ScoreDocuments(const WorkloadContext& context, std::span<const Path> pairs,
                            Decoder& model, absl::FunctionRef<absl::Status(const Json&)> emit) {
  const auto config = context.config.Get<LlamaConfig>();
  TM_ASSIGN_OR_RETURN(const Corpus corpus, Corpus::Open(pairs));
  for (int64_t document = 0; document < corpus.documents(); ++document) {
    const Corpus::Place place = corpus.PlaceOf(document);
    TM_ASSIGN_OR_RETURN(const double sum, LossOf(corpus, document, config, model));
    if (!std::isfinite(sum)) {
      return NonFiniteOutputError(absl::StrCat(place.file.string(), ", document ", place.document));
    }
    const int64_t labels = corpus.LengthOf(document) - 1;
    TM_RETURN_IF_ERROR(emit({{"file", place.file.string()},
                             {"document", place.document},
                             {"tokens", labels + 1},
                             {"loss", labels > 0 ? Json(sum / labels) : Json()},
                             {"perplexity", labels > 0 ? Json(std::exp(sum / labels)) : Json()}}));
  }
  return absl::OkStatus();
}

}  // namespace trainmark::llama
