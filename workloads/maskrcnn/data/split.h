// Opens and checks the training or validation split of a data set in COCO's layout.

#ifndef TRAINMARK_WORKLOADS_MASKRCNN_DATA_SPLIT_H_
#define TRAINMARK_WORKLOADS_MASKRCNN_DATA_SPLIT_H_

#include <functional>
#include <string>
#include <string_view>
#include <vector>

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

struct SplitOptions {
  bool allow_few_masks = false;  // Unless this is true, at least half of the objects need a mask.
  bool crowds_are_objects = false;
  double validation_share = 0;  // What is held out if the data has no validation split.
};

// Returns the categories of the training split.
absl::StatusOr<std::vector<coco::Category>> ReadCategories(const Path& data);

// Reads a split's annotations and checks its images. If an image matches its annotated size only
// with its EXIF orientation applied, or only without, it is read that way whichever ExifTag is
// asked for.
absl::StatusOr<Split> OpenSplit(const Path& data, bool training, const SplitOptions& options,
                                const DataCache& cache);

}  // namespace trainmark::maskrcnn

#endif  // TRAINMARK_WORKLOADS_MASKRCNN_DATA_SPLIT_H_
