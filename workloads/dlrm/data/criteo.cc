#include "workloads/dlrm/data/criteo.h"

#include <algorithm>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "common/base/sha256.h"
#include "common/base/status.h"
#include "common/base/status_macros.h"
#include "common/data/checked_file.h"
#include "common/data/source_digest.h"
#include "workloads/dlrm/data/array_samples.h"
#include "workloads/dlrm/data/clicks.h"
#include "workloads/dlrm/data/layout.h"
#include "workloads/dlrm/data/prepare.h"
#include "workloads/dlrm/data/prepared.h"
#include "workloads/dlrm/data/sample_checks.h"
#include "workloads/dlrm/data/shuffle.h"
#include "workloads/dlrm/model/shape.h"

namespace trainmark::dlrm {
namespace {

class PreparedSamples final : public RowSamples {
 public:
  PreparedSamples(CheckedFile rows, const PreparedFolder& prepared, const DlrmConfig& config)
      : RowSamples({}, Shape(config.model()), config.input()),
        file_(std::move(rows)),
        checksum_(Totals(prepared.manifest).rows_crc32c()) {}

  int64_t size() const override { return file_.size() / sizeof(Row); }
  uint32_t checksum() const override { return checksum_; }
  absl::Status Read(int64_t index, SampleOutput sample) const override {
    TM_ASSIGN_OR_RETURN(const std::string_view bytes, file_.Read(index * sizeof(Row), sizeof(Row)));
    Convert(*reinterpret_cast<const Row*>(bytes.data()), sample);
    return absl::OkStatus();
  }

  const CheckedFile& file() const { return file_; }

 private:
  CheckedFile file_;
  uint32_t checksum_;
};

bool HasArrays(const std::vector<Part>& parts) {
  return std::ranges::any_of(parts, [](const Part& part) {
    return !(part.dense.empty() && part.labels.empty() && part.sparse.empty() &&
             part.multi_hot.empty());
  });
}

// `digest` identifies the contents of all the sources.
absl::StatusOr<CriteoData> CreateDatasets(const ClickDataset::Sources& sources, Split split,
                                          const std::string& digest, const DlrmConfig& config) {
  if (split.validation == 0) return BadInput("it has no rows for validation");
  const InputConfig::Order chosen = config.input().order();
  const Order order = chosen == InputConfig::rows            ? Order::kRows
                      : chosen == InputConfig::shuffled_once ? Order::kStored
                                                             : Order::kBatches;
  const int64_t columns = Shape(config.model()).columns;
  CriteoData criteo = {.validation = std::make_unique<ClickDataset>(sources, split.training,
                                                                    split.validation, columns)};
  criteo.validation->SetContentDigest(digest);
  if (split.training > 0) {
    criteo.training = std::make_unique<ClickDataset>(sources, 0, split.training, columns, order);
    criteo.training->SetContentDigest(digest);
  }
  return criteo;
}

absl::Status CheckForTraining(const CriteoData& criteo, const CriteoOptions& options,
                              const DataCache& cache) {
  TM_RETURN_IF_ERROR(CheckBothLabelsOccur(*criteo.validation));
  return CheckAllSamples(*criteo.training, *criteo.validation, options.allow_overlap, cache);
}

absl::StatusOr<CriteoData> FromPrepared(const PreparedFolder& prepared, const DlrmConfig& config,
                                        const CriteoOptions& options, const DataCache& cache) {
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
  TM_ASSIGN_OR_RETURN(CheckedFile rows, prepared.OpenRows(cache));
  TM_RETURN_IF_ERROR(rows.VerifyIfAsked(cache));
  const auto samples = std::make_shared<PreparedSamples>(std::move(rows), prepared, config);
  // The prepared rows' checksum identifies the contents, however the text was formatted.
  const std::string digest = absl::StrCat(samples->size(), " ", samples->checksum());
  TM_ASSIGN_OR_RETURN(
      CriteoData criteo,
      CreateDatasets({samples}, {manifest.training_rows(), manifest.validation_rows()}, digest,
                     config));
  criteo.vocabulary_sha256 = manifest.vocabulary_sha256();
  criteo.synthetic_multi_hot = Shape(config.model()).multi_hot();
  if (!options.for_training || !criteo.training) return criteo;

  // Fingerprint ignores load errors. Without these checks, a resumed run would report a damaged
  // block as a change of data.
  TM_RETURN_IF_ERROR(criteo.training->LoadProbeSamples().status());
  TM_RETURN_IF_ERROR(criteo.validation->LoadProbeSamples().status());
  TM_RETURN_IF_ERROR(CheckForTraining(criteo, options, cache));
  const InputConfig::Order order = config.input().order();
  if (order == InputConfig::shuffled_once || order == InputConfig::shuffled_batches) {
    TM_ASSIGN_OR_RETURN(const Path folders, cache.Folder("criteo-shuffled-v1"));
    TM_ASSIGN_OR_RETURN(CheckedFile shuffled, ShuffleRows(samples->file(), manifest.training_rows(),
                                                          folders / prepared.Key(), cache.journal));
    TM_RETURN_IF_ERROR(shuffled.VerifyIfAsked(cache));
    criteo.training->UseShuffledCopy(
        std::make_shared<PreparedSamples>(std::move(shuffled), prepared, config));
  }
  return criteo;
}

// The arrays need no shuffle on disk, because torchrec's preprocessing has already shuffled them.
absl::StatusOr<CriteoData> FromArrays(const std::vector<Part>& parts, const DlrmConfig& config,
                                      const CriteoOptions& options, const DataCache& cache) {
  Sha256 digest;
  const Shape shape(config.model());
  ClickDataset::Sources sources;
  std::vector<int64_t> rows;
  bool synthetic_multi_hot = false;
  for (const Part& part : parts) {
    TM_ASSIGN_OR_RETURN(auto samples, ArraySamples::Open(part, shape, config.input()));
    synthetic_multi_hot |= shape.multi_hot() && !samples->has_multi_hot();
    for (const Path& file : options.for_training ? samples->paths() : std::vector<Path>()) {
      TM_ASSIGN_OR_RETURN(const std::string contents, DigestSources({&file, 1}, cache));
      digest.Add(contents);
    }
    rows.push_back(samples->size());
    sources.push_back(std::move(samples));
  }
  TM_ASSIGN_OR_RETURN(CriteoData criteo,
                      CreateDatasets(sources, SplitRows(parts, rows), digest.Finish(), config));
  criteo.synthetic_multi_hot = synthetic_multi_hot;
  if (options.for_training && criteo.training)
    TM_RETURN_IF_ERROR(CheckForTraining(criteo, options, cache));
  return criteo;
}

absl::StatusOr<CriteoData> WithPathInError(const Path& data, absl::StatusOr<CriteoData> criteo) {
  TM_RETURN_IF_ERROR(At(data.string(), criteo.status()));
  return criteo;
}

}  // namespace

bool IsRawText(const Path& data) {
  return !Exists(data / kManifestFile) && !HasArrays(FindParts(data).value_or(std::vector<Part>()));
}

absl::StatusOr<CriteoData> OpenCriteo(const Path& data, const DlrmConfig& config,
                                      const CriteoOptions& options, const DataCache& cache) {
  if (Exists(data / kManifestFile)) {
    TM_ASSIGN_OR_RETURN(const PreparedFolder prepared, PreparedFolder::Open(data));
    return WithPathInError(data, FromPrepared(prepared, config, options, cache));
  }
  TM_ASSIGN_OR_RETURN(std::vector<Part> parts, FindParts(data));
  if (parts.back().role == Role::kUnlabelled) {
    cache.journal.Say("note: the test file is left to predict; rows for validation go in val.txt");
    parts.pop_back();
    if (parts.empty()) {
      return BadInput("%s has only a test file; name it val.txt to evaluate on it", data.string());
    }
  }
  cache.journal.Say(absl::StrCat("found ", DescribeParts(parts)));
  if (!options.allow_missing_days)
    TM_RETURN_IF_ERROR(
        CheckNoDayIsMissing(data, parts, options.for_training && options.wants_terabyte));
  if (HasArrays(parts)) return WithPathInError(data, FromArrays(parts, config, options, cache));
  TM_ASSIGN_OR_RETURN(const PreparedFolder prepared, Prepare(parts, config.input(), cache));
  return WithPathInError(data, FromPrepared(prepared, config, options, cache));
}

}  // namespace trainmark::dlrm
