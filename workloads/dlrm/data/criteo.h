// Opens what --data names: raw text, a prepared folder, or torchrec's arrays.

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

struct Criteo {
  std::unique_ptr<Clicks> training;  // Null if it has only rows for validation.
  std::unique_ptr<Clicks> validation;
  // The digest of the numbering that ids were given. Empty if they came with their numbers.
  std::string vocabulary;
  // Whether multi-hot ids are made up from single ones.
  bool expanded = false;
};

// Whether `data` is to be read as text.
bool IsRawText(const Path& data);

struct CriteoOptions {
  // If false, only the rows for validation are wanted, and the work for training is spared.
  bool for_training = true;
  bool wants_terabyte = false;  // Whether the recipe is one for all 24 days.
  bool allow_missing_days = false;
  bool allow_overlap = false;
};

// Text is prepared in the cache, and shuffled there if input.order calls for that. For training,
// every row is checked the first time.
absl::StatusOr<Criteo> OpenCriteo(const Path& data, const DlrmConfig& config,
                                  const CriteoOptions& options, const DataCache& cache);

}  // namespace trainmark::dlrm

#endif  // TRAINMARK_WORKLOADS_DLRM_DATA_CRITEO_H_
