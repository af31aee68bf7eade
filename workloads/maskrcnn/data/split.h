#ifndef TRAINMARK_WORKLOADS_MASKRCNN_DATA_SPLIT_H_
#define TRAINMARK_WORKLOADS_MASKRCNN_DATA_SPLIT_H_

#include <functional>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "common/base/files.h"
#include "common/data/data_cache.h"
#include "common/data/image.h"
#include "common/data/image_check.h"
#include "common/data/orientation.h"
#include "workloads/maskrcnn/coco/annotations.h"

namespace trainmark::maskrcnn {

// Annotated images, from files or made up.
struct Split {
  std::string name;  // For messages.
  coco::Annotations annotations;
  // Several threads call it at once.
  std::function<absl::StatusOr<Image>(const coco::AnnotatedImage&, ExifTag)> read;
  CheckedImages checked = {};  // For each of the annotations' images. Empty if they are made up.
};

// Reads annotations/instances_<name>.json, or else that of <name>2017, and checks the images in the
// folder of that name. An image whose annotated size fits only one way of reading it is read in
// that way, whatever ExifTag is asked for. Most objects must have a mask, unless `allow_few_masks`.
absl::StatusOr<Split> OpenSplit(const Path& data, std::string_view name, bool allow_few_masks,
                                const DataCache& cache);

}  // namespace trainmark::maskrcnn

#endif  // TRAINMARK_WORKLOADS_MASKRCNN_DATA_SPLIT_H_
