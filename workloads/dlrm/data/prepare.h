#ifndef TRAINMARK_WORKLOADS_DLRM_DATA_PREPARE_H_
#define TRAINMARK_WORKLOADS_DLRM_DATA_PREPARE_H_

#include <span>

#include "absl/status/statusor.h"
#include "common/data/data_cache.h"
#include "workloads/dlrm/config.pb.h"
#include "workloads/dlrm/data/layout.h"
#include "workloads/dlrm/data/prepared.h"

namespace trainmark::dlrm {

// A manifest with nothing but what `input` says is to be done to ids.
PreparedManifest SettingsOf(const InputConfig& input);

// Returns the prepared form of the parts' text from the cache, making it first if need be. That
// takes memory only for the vocabulary, and goes on where an earlier attempt was killed. One
// process does it, and the others wait. The text is known by its contents, so it may be moved or
// touched.
absl::StatusOr<Prepared> Prepare(std::span<const Part> parts, const InputConfig& input,
                                 const DataCache& cache);

}  // namespace trainmark::dlrm

#endif  // TRAINMARK_WORKLOADS_DLRM_DATA_PREPARE_H_
