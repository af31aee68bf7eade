#include "workloads/dlrm/eval/predict.h"

#include <cmath>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "common/base/status.h"
#include "common/base/status_macros.h"
#include "common/device/precision.h"
#include "common/train/run/run.pb.h"
#include "workloads/dlrm/config.pb.h"
#include "workloads/dlrm/data/clicks.h"
#include "workloads/dlrm/data/layout.h"
#include "workloads/dlrm/data/prepared.h"
#include "workloads/dlrm/data/text_reader.h"

namespace trainmark::dlrm {
namespace {

// `start_record` returns the fields that identify a sample in its record.
absl::Status PredictDataset(const WorkloadContext& context, const Dataset& dataset, bool labelled,
                            Model& model, absl::FunctionRef<Json(int64_t sample)> start_record,
                            Emit emit) {
  const int64_t size = context.config.Get<RunConfig>().evaluation().samples_per_rank();
  for (int64_t first = 0; first < dataset.size(); first += size) {
    TM_ASSIGN_OR_RETURN(const Batch batch, LoadRange(dataset, first, size));
    const torch::Tensor logits = model.Logits(batch.To(context.device)).cpu();
    for (int64_t i = 0; i < batch.size(); ++i) {
      Json record = start_record(first + i);
      const double logit = logits.const_data_ptr<float>()[i];
      if (!std::isfinite(logit)) return NonFiniteOutputError(ToText(record));
      record["probability"] = 1 / (1 + std::exp(-logit));
      record["label"] =
          labelled ? Json(static_cast<int>(batch["labels"].const_data_ptr<float>()[i])) : Json();
      TM_RETURN_IF_ERROR(emit(record));
    }
  }
  return absl::OkStatus();
}

}  // namespace

absl::Status PredictText(const WorkloadContext& context, const std::string& vocabulary_sha256,
                         Model& model, Emit emit) {
  const auto config = context.config.Get<DlrmConfig>();
  const Shape shape(config.model());
  TM_ASSIGN_OR_RETURN(const std::vector<Part> parts, FindParts(context.data));
  std::optional<Vocabulary> vocabulary;
  if (config.input().ids() == InputConfig::renumbered) {
    if (vocabulary_sha256.empty()) {
      return BadInput(
          "the weights do not say how their ids were numbered, so --data must be numbered "
          "already: torchrec's arrays, or a prepared folder");
    }
    TM_ASSIGN_OR_RETURN(vocabulary, FindVocabulary(vocabulary_sha256, context.cache));
  }
  for (const Part& part : parts) {
    TM_ASSIGN_OR_RETURN(TextReader reader, TextReader::Open(part.text));
    const auto start_record = [&](int64_t row) {
      return Json{{"file", part.text.string()}, {"line", reader.LineOf(row)}};
    };
    while (true) {
      TM_ASSIGN_OR_RETURN(const std::span<Row> rows, reader.Read());
      if (rows.empty()) break;
      if (vocabulary) vocabulary->Renumber(rows);
      const ClickDataset block({std::make_shared<RowSamples>(rows, shape, config.input())}, 0,
                               rows.size(), shape.columns);
      TM_RETURN_IF_ERROR(
          PredictDataset(context, block, reader.labelled(), model, start_record, emit));
    }
  }
  return absl::OkStatus();
}

absl::Status PredictSamples(const WorkloadContext& context, const Dataset& dataset, Model& model,
                            Emit emit) {
  const auto start_record = [](int64_t sample) { return Json{{"sample", sample}}; };
  return PredictDataset(context, dataset, /*labelled=*/true, model, start_record, emit);
}

}  // namespace trainmark::dlrm
