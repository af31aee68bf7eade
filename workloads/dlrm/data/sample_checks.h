// Checks the contents of the data sets before training starts.

#ifndef TRAINMARK_WORKLOADS_DLRM_DATA_SAMPLE_CHECKS_H_
#define TRAINMARK_WORKLOADS_DLRM_DATA_SAMPLE_CHECKS_H_

#include "absl/status/status.h"
#include "common/data/data_cache.h"
#include "common/data/dataset.h"

namespace trainmark::dlrm {

// Returns bad input if all labels are equal, since AUC is then undefined. Stops reading as soon as
// both labels have been seen.
absl::Status CheckBothLabelsOccur(const Dataset& validation);

// Loads every sample once, on all threads, and reports the first bad one. Also checks how many
// validation samples occur in the training set (see CheckOverlap), using at most 65,536 evenly
// spaced validation samples. The result is stored in the cache under the data sets' content
// digests.
absl::Status CheckAllSamples(const Dataset& training, const Dataset& validation, bool allow_overlap,
                             const DataCache& cache);

}  // namespace trainmark::dlrm

#endif  // TRAINMARK_WORKLOADS_DLRM_DATA_SAMPLE_CHECKS_H_
