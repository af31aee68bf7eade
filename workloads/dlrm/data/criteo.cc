#include "workloads/dlrm/data/criteo.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "absl/strings/str_format.h"
#include "common/base/machine.h"
#include "common/base/status.h"
#include "common/base/status_macros.h"
#include "workloads/dlrm/data/array_samples.h"
#include "workloads/dlrm/data/clicks.h"
#include "workloads/dlrm/data/layout.h"
#include "workloads/dlrm/data/prepare.h"
#include "workloads/dlrm/data/prepared.h"
#include "workloads/dlrm/shape.h"

namespace trainmark::dlrm {
namespace {

class PreparedSamples final : public RowSamples {
 public:
  PreparedSamples(const Prepared& prepared, const DlrmConfig& config)
      : RowSamples(prepared.rows(), Shape(config.model()), config.input()),
        file_(prepared.file),
        checksum_(Totals(prepared.manifest).rows_crc32c()) {}

  uint32_t checksum() const override { return checksum_; }

 private:
  MappedFile file_;
  uint32_t checksum_;
};

bool HasArrays(const std::vector<Part>& parts) {
  return std::ranges::any_of(parts, [](const Part& part) {
    return !(part.dense.empty() && part.labels.empty() && part.sparse.empty() &&
             part.multi_hot.empty());
  });
}

// `once` is what input.order=shuffled_once means for these sources.
absl::StatusOr<Criteo> Assemble(const Clicks::Sources& sources, Split split,
                                const DlrmConfig& config, Order once) {
  if (split.validation == 0) return BadInput("it has no rows for validation");
  const InputConfig::Order chosen = config.input().order();
  const Order order = chosen == InputConfig::rows      ? Order::kRows
                      : chosen == InputConfig::batches ? Order::kBatches
                                                       : once;
  const int64_t columns = Shape(config.model()).columns;
  Criteo criteo = {
      .validation = std::make_unique<Clicks>(sources, split.training, split.validation, columns)};
  if (split.training > 0) {
    criteo.training = std::make_unique<Clicks>(sources, 0, split.training, columns, order);
  }
  return criteo;
}

absl::StatusOr<Criteo> FromPrepared(const Prepared& prepared, const DlrmConfig& config) {
  const PreparedManifest& manifest = prepared.manifest;
  const PreparedManifest wanted = SettingsOf(config.input());
  if (manifest.renumbered() != wanted.renumbered() ||
      manifest.id_modulus() != wanted.id_modulus()) {
    return BadInput(
        "it was prepared with input.ids=%s and %s; choose a preset that has those, or "
        "give --data the raw text",
        manifest.renumbered() ? "renumbered" : "hashed",
        manifest.id_modulus() == 0 ? "no input.id_modulus"
                                   : absl::StrFormat("input.id_modulus=%d", manifest.id_modulus()));
  }
  TM_ASSIGN_OR_RETURN(
      Criteo criteo,
      Assemble({std::make_shared<PreparedSamples>(prepared, config)},
               {manifest.training_rows(), manifest.validation_rows()}, config, Order::kFixed));
  criteo.vocabulary = manifest.vocabulary_sha256();
  criteo.expanded = Shape(config.model()).multi_hot();
  criteo.checked = true;
  return criteo;
}

absl::StatusOr<Criteo> FromArrays(const std::vector<Part>& parts, const DlrmConfig& config) {
  const Shape shape(config.model());
  Clicks::Sources sources;
  std::vector<int64_t> rows;
  bool expanded = false;
  for (const Part& part : parts) {
    TM_ASSIGN_OR_RETURN(auto samples, ArraySamples::Open(part, shape, config.input()));
    expanded |= shape.multi_hot() && !samples->has_multi_hot();
    rows.push_back(samples->size());
    sources.push_back(std::move(samples));
  }
  // torchrec's preparation has shuffled the rows.
  TM_ASSIGN_OR_RETURN(Criteo criteo,
                      Assemble(sources, SplitRows(parts, rows), config, Order::kStored));
  criteo.expanded = expanded;
  return criteo;
}

absl::StatusOr<Criteo> Named(const Path& data, absl::StatusOr<Criteo> criteo) {
  TM_RETURN_IF_ERROR(At(data.string(), criteo.status()));
  return criteo;
}

}  // namespace

bool IsRawText(const Path& data) {
  return !Exists(data / kManifestFile) && !HasArrays(FindParts(data).value_or(std::vector<Part>()));
}

absl::StatusOr<Criteo> OpenCriteo(const Path& data, const DlrmConfig& config, const Path& cache,
                                  Journal& journal) {
  if (Exists(data / kManifestFile)) {
    TM_ASSIGN_OR_RETURN(const Prepared prepared, Prepared::Open(data));
    return Named(data, FromPrepared(prepared, config));
  }
  TM_ASSIGN_OR_RETURN(std::vector<Part> parts, FindParts(data));
  if (parts.back().role == Role::kUnlabelled) {
    journal.Say("note: the test file is left to predict; rows for validation go in val.txt");
    parts.pop_back();
    if (parts.empty())
      return BadInput("%s has only a test file; name it val.txt to score it", data.string());
  }
  if (HasArrays(parts)) return Named(data, FromArrays(parts, config));
  TM_ASSIGN_OR_RETURN(const Prepared prepared, Prepare(parts, config.input(), cache, journal));
  return Named(data, FromPrepared(prepared, config));
}

absl::Status CheckBothLabelsOccur(const Dataset& validation) {
  constexpr int64_t kBatch = 256;
  int64_t clicks = 0;
  for (int64_t first = 0; first < validation.size(); first += kBatch) {
    TM_ASSIGN_OR_RETURN(const Batch batch, LoadRange(validation, first, kBatch));
    clicks += batch["labels"].sum().item<int64_t>();
    if (clicks > 0 && clicks < first + batch.size()) return absl::OkStatus();
  }
  return BadInput("all %d rows for validation have the label %d, and AUC needs both labels",
                  validation.size(), clicks > 0);
}

absl::Status CheckSamples(const Dataset& dataset, Journal& journal) {
  constexpr int64_t kBatch = 1 << 14;
  for (int64_t first = 0, last_report = NowMilliseconds(); first < dataset.size();
       first += kBatch) {
    TM_RETURN_IF_ERROR(LoadRange(dataset, first, kBatch).status());
    if (NowMilliseconds() - last_report < 5000) continue;
    last_report = NowMilliseconds();
    journal.Say(absl::StrFormat("checking: %d of %d rows", first, dataset.size()));
  }
  return absl::OkStatus();
}

}  // namespace trainmark::dlrm
