// Finds the splits of an image classification data set. README.md lists the layouts.

#ifndef TRAINMARK_WORKLOADS_RESNET_DATA_LAYOUT_H_
#define TRAINMARK_WORKLOADS_RESNET_DATA_LAYOUT_H_

#include <vector>

#include "absl/status/statusor.h"
#include "common/base/files.h"

namespace trainmark::resnet {

struct DataLayout {
  // The folder in which classes.txt and lists of labels are looked for.
  Path root;
  // Each split is one folder, or any number of tar archives. A split that the data lacks is empty.
  // If `validation` is, some of the images in `training` are held out.
  std::vector<Path> training = {};
  std::vector<Path> validation = {};
  // Whether `training` is --data itself, and not something that is named as a split.
  bool unsplit = false;
};

absl::StatusOr<DataLayout> FindLayout(const Path& data);

}  // namespace trainmark::resnet

#endif  // TRAINMARK_WORKLOADS_RESNET_DATA_LAYOUT_H_
