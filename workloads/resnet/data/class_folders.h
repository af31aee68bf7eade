// Lists the images of a split with their classes. An image's class is the folder that it lies in,
// as in torchvision's ImageFolder, or else comes from an archive's name, a WebDataset shard or a
// list.

#ifndef TRAINMARK_WORKLOADS_RESNET_DATA_CLASS_FOLDERS_H_
#define TRAINMARK_WORKLOADS_RESNET_DATA_CLASS_FOLDERS_H_

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "common/base/files.h"
#include "common/data/data_cache.h"
#include "common/data/image_check.h"
#include "common/data/image_files.h"
#include "common/data/orientation.h"
#include "workloads/resnet/data/layout.h"

namespace trainmark::resnet {

// An optional file beside the splits, which sets the order of the classes.
inline constexpr std::string_view kClassesFile = "classes.txt";

// The images of one split.
struct ImageList {
  Path root;
  std::vector<ImageFile> files;  // Each name starts with the root.
  std::vector<int64_t> labels;   // One for each file, or empty if the labels are unknown.
  CheckedImages checked = {};    // Empty until the files have been checked.
  ExifTag tag = ExifTag::kApply;
};

// The images of one split before the order of the classes is known.
struct ClassedImages {
  // Returns the names of the classes in byte order. Classes that have only numbers are named by
  // those, from 0 to the highest.
  std::vector<std::string> Classes() const;

  Path root;
  std::vector<ImageFile> files;
  // The name of each file's class. It is empty if the file has a class_number and the data has no
  // classes.txt.
  std::vector<std::string> class_names = {};
};

// Reads the classes.txt in `folder`, which has one name on each line, and returns an empty list if
// there is none. Blank lines and the spaces around a name are ignored.
absl::StatusOr<std::vector<std::string>> ReadClasses(const Path& folder);

// `split` is one of the splits of `layout`. Every image must have a class, and every class folder
// an image.
absl::StatusOr<ClassedImages> ListSplit(const DataLayout& layout, std::span<const Path> split,
                                        const DataCache& cache);

// Labels each image with the index of its class in `classes`.
absl::StatusOr<ImageList> AssignLabels(ClassedImages images,
                                       const std::vector<std::string>& classes);

}  // namespace trainmark::resnet

#endif  // TRAINMARK_WORKLOADS_RESNET_DATA_CLASS_FOLDERS_H_
