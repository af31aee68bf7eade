// Opens what --data names: raw text, a prepared folder, or torchrec's arrays.

#ifndef TRAINMARK_WORKLOADS_DLRM_DATA_CRITEO_H_
#define TRAINMARK_WORKLOADS_DLRM_DATA_CRITEO_H_

#include <memory>
#include <string>

#include "absl/status/statusor.h"
#include "common/base/files.h"
#include "common/data/dataset.h"
#include "common/logging/journal.h"
#include "workloads/dlrm/config.pb.h"

namespace trainmark::dlrm {

struct Criteo {
  std::unique_ptr<Dataset> training;  // Null if it has only rows for validation.
  std::unique_ptr<Dataset> validation;
  // The digest of the numbering that ids were given. Empty if they came with their numbers.
  std::string vocabulary;
  // Whether multi-hot ids are made up from single ones.
  bool expanded = false;
  // Whether preparing has looked at every row. If not, each is checked when it is loaded.
  bool checked = false;
};

// Whether `data` is to be read as text.
bool IsRawText(const Path& data);

// Text is prepared in the cache.
absl::StatusOr<Criteo> OpenCriteo(const Path& data, const DlrmConfig& config, const Path& cache,
                                  Journal& journal);

// Bad input if AUC would be undefined. It reads only as far as it must.
absl::Status CheckBothLabelsOccur(const Dataset& validation);

// Loads each sample once, and says how far it has come.
absl::Status CheckSamples(const Dataset& dataset, Journal& journal);

}  // namespace trainmark::dlrm

#endif  // TRAINMARK_WORKLOADS_DLRM_DATA_CRITEO_H_
