// Opens the user's images as checked and labelled lists, and refuses data that cannot be meant.

#ifndef TRAINMARK_WORKLOADS_RESNET_DATA_SPLITS_H_
#define TRAINMARK_WORKLOADS_RESNET_DATA_SPLITS_H_

#include <string>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "common/base/files.h"
#include "common/data/data_cache.h"
#include "workloads/resnet/data/class_folders.h"

namespace trainmark::resnet {

struct SplitsRequest {
  Path data;
  bool training;
  bool validation;
  // The classes in the order of the model's outputs. If this is empty, they are taken from the
  // data.
  std::vector<std::string> classes;
  // The part of the images that is held out if the data has no validation split.
  double validation_share;
  bool allow_odd_data;
  std::vector<Path> written;  // Folders that the run writes to, which must not be among the images.
};

struct ImageSplits {
  std::vector<std::string> classes;
  // A split that was not requested is empty.
  ImageList training = {};
  ImageList validation = {};
};

// Returns the names in classes.txt if that exists. Otherwise they are the classes of the training
// split or, without one, of the validation split.
absl::StatusOr<std::vector<std::string>> FindClasses(const Path& data, const DataCache& cache);

// Whether most images of the training split have fewer pixels than a square of `side`, judging by a
// few of them.
absl::StatusOr<bool> AreImagesSmallerThan(int side, const Path& data, const DataCache& cache);

// `check_classes` may refuse the classes before the slow check of the images begins.
absl::StatusOr<ImageSplits> OpenSplits(
    const SplitsRequest& request, const DataCache& cache,
    absl::FunctionRef<absl::Status(const std::vector<std::string>&)> check_classes);

}  // namespace trainmark::resnet

#endif  // TRAINMARK_WORKLOADS_RESNET_DATA_SPLITS_H_
