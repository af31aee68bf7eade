// Converts Criteo's text into a prepared folder in the cache. See prepared.h.

#ifndef TRAINMARK_WORKLOADS_DLRM_DATA_PREPARE_H_
#define TRAINMARK_WORKLOADS_DLRM_DATA_PREPARE_H_

#include <span>

#include "absl/status/statusor.h"
#include "common/data/data_cache.h"
#include "workloads/dlrm/config.pb.h"
#include "workloads/dlrm/data/layout.h"
#include "workloads/dlrm/data/prepared.h"

namespace trainmark::dlrm {

// Returns a manifest that holds only the format version and the settings for renumbering ids.
PreparedManifest SettingsOf(const InputConfig& input);

// Returns the prepared folder for the parts' text, and creates it first if the cache lacks it.
// Preparation keeps only the vocabulary in memory, and resumes where an earlier attempt was killed.
// One process prepares the data while the others wait. The text is identified by its contents, so
// moving or touching the files does not invalidate the cache.
absl::StatusOr<PreparedFolder> Prepare(std::span<const Part> parts, const InputConfig& input,
                                       const DataCache& cache);

}  // namespace trainmark::dlrm

#endif  // TRAINMARK_WORKLOADS_DLRM_DATA_PREPARE_H_
