// Shuffles the rows for training once, on the disk, as MLPerf's references do offline. Training can
// then read them in sequence.

#ifndef TRAINMARK_WORKLOADS_DLRM_DATA_SHUFFLE_H_
#define TRAINMARK_WORKLOADS_DLRM_DATA_SHUFFLE_H_

#include <cstdint>

#include "absl/status/statusor.h"
#include "common/base/files.h"
#include "common/data/checked_file.h"
#include "common/logging/journal.h"

namespace trainmark::dlrm {

// Returns the first `count` of `rows` in one fixed order: position p has the row that
// RandomSampler(count, 0) gives for it in epoch 0. The result is made in `folder` unless it is
// there.
//
// The rows are first dealt into buckets of neighbouring positions, and then each bucket is put in
// order. So it takes memory for about two buckets, and disk space for one more copy of the rows. It
// goes on where an earlier attempt was killed. One process does it, and the others wait.
// `bucket_rows` is a multiple of kRowsInBlock.
absl::StatusOr<CheckedFile> ShuffleRows(const CheckedFile& rows, int64_t count, const Path& folder,
                                        Journal& journal, int64_t bucket_rows = 1 << 21);

}  // namespace trainmark::dlrm

#endif  // TRAINMARK_WORKLOADS_DLRM_DATA_SHUFFLE_H_
