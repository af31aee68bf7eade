// Lists a data set that has a folder for each class, like torchvision's ImageFolder:
//
//   train/<class>/...
//   val/<class>/... or test/<class>/...
//   classes.txt, which is optional and sets the order of the classes

#ifndef TRAINMARK_WORKLOADS_RESNET_DATA_CLASS_FOLDERS_H_
#define TRAINMARK_WORKLOADS_RESNET_DATA_CLASS_FOLDERS_H_

#include <cstdint>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "common/base/files.h"
#include "common/data/image_check.h"
#include "common/data/orientation.h"

namespace trainmark::resnet {

inline constexpr std::string_view kClassesFile = "classes.txt";

// The images of one split.
struct ImageList {
  Path root;
  std::vector<std::string> files;  // Each path starts with the root.
  std::vector<int64_t> labels;     // One for each file, or empty if the labels are unknown.
  CheckedImages checked = {};      // Empty until the files have been checked.
  ExifTag tag = ExifTag::kApply;
};

absl::StatusOr<Path> TrainingFolder(const Path& data);
absl::StatusOr<Path> ValidationFolder(const Path& data);

// Reads one class name from each line. Blank lines and the spaces around a name are ignored.
absl::StatusOr<std::vector<std::string>> ReadClasses(const Path& file);

// Returns the class names from classes.txt if it exists. Otherwise they are the folder names in
// train/ or, without that, in the validation split.
absl::StatusOr<std::vector<std::string>> FindClasses(const Path& data);

// Returns a summary for the log, such as "3 classes (blue, green, red)".
std::string DescribeClasses(const std::vector<std::string>& classes);

// Returns bad input if all of a split's images belong to one class.
absl::Status CheckSeveralClasses(const ImageList& list);

// Lists a split's images, each labelled with the index of its folder in `classes`. A class may have
// no folder in the split, but every folder must be a class and hold an image.
absl::StatusOr<ImageList> ListSplit(const Path& split, const std::vector<std::string>& classes);

}  // namespace trainmark::resnet

#endif  // TRAINMARK_WORKLOADS_RESNET_DATA_CLASS_FOLDERS_H_
