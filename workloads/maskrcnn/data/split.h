// Opens and checks the training or validation split of a data set in COCO's layout.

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
#include "workloads/maskrcnn/data/coco/annotations.h"

namespace trainmark::maskrcnn {

// Annotated images, either read from files or generated.
struct Split {
  std::string name;  // For messages.
  coco::Annotations annotations;
  // Decodes one image. It must be thread-safe.
  std::function<absl::StatusOr<Image>(const coco::AnnotatedImage&, ExifTag)> read;
  CheckedImages checked = {};  // Has an entry for each annotated image. Empty for generated images.
};

// Reads annotations/instances_<name>.json or instances_<name>2017.json, and checks the images in
// the folder <name> or <name>2017. If an image matches its annotated size only with its EXIF
// orientation applied, or only without, it is read that way whichever ExifTag is asked for. At
// least half of the objects must have a mask, unless `allow_few_masks` is true.
absl::StatusOr<Split> OpenSplit(const Path& data, std::string_view name, bool allow_few_masks,
                                const DataCache& cache);

}  // namespace trainmark::maskrcnn

#endif  // TRAINMARK_WORKLOADS_MASKRCNN_DATA_SPLIT_H_
