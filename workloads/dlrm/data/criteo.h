// Opens the Criteo data that --data names: raw text, a prepared folder, or torchrec's arrays.

#ifndef TRAINMARK_WORKLOADS_DLRM_DATA_CRITEO_H_
#define TRAINMARK_WORKLOADS_DLRM_DATA_CRITEO_H_

#include <memory>
#include <string>

#include "absl/status/statusor.h"
#include "common/base/files.h"
#include "common/data/data_cache.h"
#include "workloads/dlrm/config.pb.h"
#include "workloads/dlrm/data/clicks.h"

namespace trainmark::dlrm {

struct CriteoData {
  std::unique_ptr<ClickDataset> training;  // Null if the data has only validation rows.
  std::unique_ptr<ClickDataset> validation;
  // The SHA-256 of the vocabulary that renumbered the ids. Empty if ids are used as they came.
  std::string vocabulary_sha256;
  // Whether the multi-hot ids are synthesized from one id per table. See ExpandToMultiHot.
  bool synthetic_multi_hot = false;
};

// Whether `data` is neither a prepared folder nor a folder of torchrec's arrays.
bool IsRawText(const Path& data);

struct CriteoOptions {
  // If false, only validation rows are needed, so the checks and the shuffle are skipped.
  bool for_training = true;
  bool wants_terabyte = false;  // Whether the recipe expects all 24 days.
  bool allow_missing_days = false;
  bool allow_overlap = false;
};

// Raw text is first prepared in the cache. The training rows are also shuffled there if input.order
// requires it. The first time that the data is opened for training, every row is checked.
absl::StatusOr<CriteoData> OpenCriteo(const Path& data, const DlrmConfig& config,
                                      const CriteoOptions& options, const DataCache& cache);

}  // namespace trainmark::dlrm

#endif  // TRAINMARK_WORKLOADS_DLRM_DATA_CRITEO_H_
