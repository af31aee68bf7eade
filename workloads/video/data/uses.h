// Which sources the data itself sets apart for validation.

#ifndef TRAINMARK_WORKLOADS_VIDEO_DATA_USES_H_
#define TRAINMARK_WORKLOADS_VIDEO_DATA_USES_H_

#include <vector>

#include "absl/status/status.h"
#include "common/base/files.h"
#include "common/logging/journal.h"
#include "workloads/video/data/sources.h"

namespace trainmark::video {

// Goes by the lists data_splits/<set>/<split>/traj_names.txt, or else by folders of a split's name
// at any depth. Validation takes test where there is no val. If any source has a use, it drops
// those that have none.
//
// The lists lie in `data`. With `published_layout` they may also lie beside it, or beside its
// parent if it is the folder of one set.
absl::Status AssignUses(const Path& data, bool published_layout, std::vector<Source>& sources,
                        Journal& journal);

}  // namespace trainmark::video

#endif  // TRAINMARK_WORKLOADS_VIDEO_DATA_USES_H_
