#ifndef TRAINMARK_WORKLOADS_MASKRCNN_DATA_SPLIT_H_
#define TRAINMARK_WORKLOADS_MASKRCNN_DATA_SPLIT_H_

#include <functional>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "common/base/files.h"
#include "common/data/image.h"
#include "common/logging/journal.h"
#include "workloads/maskrcnn/coco/annotations.h"

namespace trainmark::maskrcnn {

// Annotated images, from files or made up.
struct Split {
  std::string name;  // For messages.
  coco::Annotations annotations;
  // Several threads call it at once.
  std::function<absl::StatusOr<Image>(const coco::AnnotatedImage&)> read;
};

// Reads annotations/instances_<name>.json, or else that of <name>2017, and checks the images in the
// folder of that name.
absl::StatusOr<Split> OpenSplit(const Path& data, std::string_view name, const Path& cache,
                                Journal& journal);

}  // namespace trainmark::maskrcnn

#endif  // TRAINMARK_WORKLOADS_MASKRCNN_DATA_SPLIT_H_
