// Applies the training and validation splits that the data's own lists or folders define.

#ifndef TRAINMARK_WORKLOADS_VIDEO_DATA_NAMED_SPLITS_H_
#define TRAINMARK_WORKLOADS_VIDEO_DATA_NAMED_SPLITS_H_

#include <vector>

#include "absl/status/status.h"
#include "common/base/files.h"
#include "common/logging/journal.h"
#include "workloads/video/data/sources.h"

namespace trainmark::video {

// Sets each source's role from the lists data_splits/<set>/<split>/traj_names.txt. If there are no
// lists, uses folders at any depth that are named after a split, such as "train" or "val".
// Validation uses "test" if there is no "val". If the data defines any split, sources that are in
// neither split are removed.
//
// data_splits is looked for inside `data`. With `published_layout` it may also be beside `data`, or
// beside the parent of `data` if `data` is the folder of one set.
absl::Status AssignSplits(const Path& data, bool published_layout, std::vector<Source>& sources,
                          Journal& journal);

}  // namespace trainmark::video

#endif  // TRAINMARK_WORKLOADS_VIDEO_DATA_NAMED_SPLITS_H_
