#include "workloads/dlrm/predict.h"

#include <cmath>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "common/base/status.h"
#include "common/base/status_macros.h"
#include "common/optim/precision.h"
#include "common/train/run.pb.h"
#include "workloads/dlrm/config.pb.h"
#include "workloads/dlrm/data/clicks.h"
#include "workloads/dlrm/data/layout.h"
#include "workloads/dlrm/data/prepared.h"
#include "workloads/dlrm/data/text_reader.h"

namespace trainmark::dlrm {
namespace {

// `begin` makes the record that says which sample it is.
absl::Status Score(const WorkloadContext& context, const Dataset& dataset, bool labelled,
                   Model& model, absl::FunctionRef<Json(int64_t sample)> begin, Emit emit) {
  const int64_t size = context.config.Get<RunConfig>().evaluation().samples_per_rank();
  for (int64_t first = 0; first < dataset.size(); first += size) {
    TM_ASSIGN_OR_RETURN(const Batch batch, LoadRange(dataset, first, size));
    const torch::Tensor logits = model.Logits(batch.To(context.device)).cpu();
    for (int64_t i = 0; i < batch.size(); ++i) {
      Json record = begin(first + i);
      const double logit = logits.const_data_ptr<float>()[i];
      if (!std::isfinite(logit)) return OutputIsNotFinite(ToText(record));
      record["probability"] = 1 / (1 + std::exp(-logit));
      record["label"] =
          labelled ? Json(static_cast<int>(batch["labels"].const_data_ptr<float>()[i])) : Json();
      TM_RETURN_IF_ERROR(emit(record));
    }
  }
  return absl::OkStatus();
}

}  // namespace

absl::Status PredictText(const WorkloadContext& context, const std::string& vocabulary,
                         Model& model, Emit emit) {
  const auto config = context.config.Get<DlrmConfig>();
  const Shape shape(config.model());
  TM_ASSIGN_OR_RETURN(const std::vector<Part> parts, FindParts(context.data));
  std::optional<Vocabulary> numbers;
  if (config.input().ids() == InputConfig::renumbered) {
    if (vocabulary.empty()) {
      return BadInput(
          "the weights do not say how their ids were numbered, so --data must be numbered "
          "already: torchrec's arrays, or a prepared folder");
    }
    TM_ASSIGN_OR_RETURN(numbers, FindVocabulary(vocabulary, context.cache));
  }
  for (const Part& part : parts) {
    TM_ASSIGN_OR_RETURN(TextReader reader, TextReader::Open(part.text));
    const auto begin = [&](int64_t row) {
      return Json{{"file", part.text.string()}, {"line", reader.LineOf(row)}};
    };
    while (true) {
      TM_ASSIGN_OR_RETURN(const std::span<Row> rows, reader.Read());
      if (rows.empty()) break;
      if (numbers) numbers->Apply(rows);
      const Clicks block({std::make_shared<RowSamples>(rows, shape, config.input())}, 0,
                         rows.size(), shape.columns);
      TM_RETURN_IF_ERROR(Score(context, block, reader.labelled(), model, begin, emit));
    }
  }
  return absl::OkStatus();
}

absl::Status PredictSamples(const WorkloadContext& context, const Dataset& dataset, Model& model,
                            Emit emit) {
  const auto begin = [](int64_t sample) { return Json{{"sample", sample}}; };
  return Score(context, dataset, /*labelled=*/true, model, begin, emit);
}

}  // namespace trainmark::dlrm
