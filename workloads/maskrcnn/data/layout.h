// Finds the annotations and the images of a data set in COCO's format, as COCO, LVIS and the common
// labelling tools lay them out. README.md lists the layouts.

#ifndef TRAINMARK_WORKLOADS_MASKRCNN_DATA_LAYOUT_H_
#define TRAINMARK_WORKLOADS_MASKRCNN_DATA_LAYOUT_H_

#include "absl/status/statusor.h"
#include "common/base/files.h"
#include "workloads/maskrcnn/data/coco/annotations.h"

namespace trainmark::maskrcnn {

struct AnnotationFiles {
  Path training = {};    // Empty if the data has only a validation split.
  Path validation = {};  // If this is empty, some of the images in `training` are held out.
};

absl::StatusOr<AnnotationFiles> FindAnnotationFiles(const Path& data);

struct ImageFolder {
  Path path;
  // Whether only the last part of each `file_name` counts, because the rest is a path on the
  // machine where the images were labelled.
  bool is_flat = false;
};

// Returns the folder in which the images that `annotations` lists are found.
absl::StatusOr<ImageFolder> FindImageFolder(const Path& data, const Path& annotation_file,
                                            const coco::Annotations& annotations);

// Whether the name of `file` leads into `folder`. Symbolic links are not followed.
bool IsBelow(const Path& file, const Path& folder);

}  // namespace trainmark::maskrcnn

#endif  // TRAINMARK_WORKLOADS_MASKRCNN_DATA_LAYOUT_H_
