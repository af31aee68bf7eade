// Checks of the samples themselves, which come before training.

#ifndef TRAINMARK_WORKLOADS_DLRM_DATA_SURVEY_H_
#define TRAINMARK_WORKLOADS_DLRM_DATA_SURVEY_H_

#include "absl/status/status.h"
#include "common/data/data_cache.h"
#include "common/data/dataset.h"

namespace trainmark::dlrm {

// Bad input if AUC would be undefined. It reads only as far as it must.
absl::Status CheckBothLabelsOccur(const Dataset& validation);

// Loads every sample once on all threads, which names any that is bad, and counts the validation
// samples that training has too. Of many validation samples it looks for 65,536, evenly spread. The
// cache remembers the result by the data sets' content digests.
absl::Status SurveySamples(const Dataset& training, const Dataset& validation, bool allow_overlap,
                           const DataCache& cache);

}  // namespace trainmark::dlrm

#endif  // TRAINMARK_WORKLOADS_DLRM_DATA_SURVEY_H_
