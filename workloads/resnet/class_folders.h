// Reads a data set that has a folder for each class:
//   train/<class>/...   val/<class>/... or test/<class>/...   classes.txt, if the order matters

#ifndef TRAINMARK_WORKLOADS_RESNET_CLASS_FOLDERS_H_
#define TRAINMARK_WORKLOADS_RESNET_CLASS_FOLDERS_H_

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

struct ImageList {
  Path root;
  std::vector<std::string> files;  // Each path starts with the root.
  std::vector<int64_t> labels;     // Empty if they are not known.
  CheckedImages checked = {};      // Empty if they have not been.
  ExifTag tag = ExifTag::kApply;
};

absl::StatusOr<Path> TrainingFolder(const Path& data);
absl::StatusOr<Path> ValidationFolder(const Path& data);

// One name on each line. Blank lines and the spaces around a name do not count.
absl::StatusOr<std::vector<std::string>> ReadClasses(const Path& file);

// Those of classes.txt, or else the folders in train/, or else those of the validation split.
absl::StatusOr<std::vector<std::string>> FindClasses(const Path& data);

// For people: "3 classes (blue, green, red)".
std::string DescribeClasses(const std::vector<std::string>& classes);

// Bad input if all of a split's images are of one class.
absl::Status CheckSeveralClasses(const ImageList& list);

// A class may have no folder in a split, but every folder must be a class and hold an image.
absl::StatusOr<ImageList> ListSplit(const Path& split, const std::vector<std::string>& classes);

}  // namespace trainmark::resnet

#endif  // TRAINMARK_WORKLOADS_RESNET_CLASS_FOLDERS_H_
