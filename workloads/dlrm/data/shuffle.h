// Shuffles the training rows once, on disk, as the MLPerf references do offline. Training can then
// read the rows sequentially.

#ifndef TRAINMARK_WORKLOADS_DLRM_DATA_SHUFFLE_H_
#define TRAINMARK_WORKLOADS_DLRM_DATA_SHUFFLE_H_

#include <cstdint>

#include "absl/status/statusor.h"
#include "common/base/files.h"
#include "common/data/checked_file.h"
#include "common/logging/journal.h"

namespace trainmark::dlrm {

// Returns the first `count` of `rows` in one fixed order: position p holds the row
// RandomSampler(count, 0).SampleAt(0, p). The result is written to `folder`, or reused if it is
// already there.
//
// The rows are first scattered into buckets of consecutive output positions, and then each bucket
// is sorted. This needs memory for about two buckets, and disk space for one more copy of the rows.
// The shuffle resumes where an earlier attempt was killed. One process shuffles while the others
// wait. `bucket_rows` must be a multiple of kRowsInBlock.
absl::StatusOr<CheckedFile> ShuffleRows(const CheckedFile& rows, int64_t count, const Path& folder,
                                        Journal& journal, int64_t bucket_rows = 1 << 21);

}  // namespace trainmark::dlrm

#endif  // TRAINMARK_WORKLOADS_DLRM_DATA_SHUFFLE_H_
