// Reads the lists that give the classes of ImageNet's and Tiny ImageNet's validation images, which
// are shipped in one flat folder.

#ifndef TRAINMARK_WORKLOADS_RESNET_DATA_VALIDATION_LABELS_H_
#define TRAINMARK_WORKLOADS_RESNET_DATA_VALIDATION_LABELS_H_

#include <span>
#include <string>

#include "absl/container/flat_hash_map.h"
#include "absl/status/statusor.h"
#include "common/base/files.h"

namespace trainmark::resnet {

// Maps an image's file name, without its ending, to the name of its class.
using LabelList = absl::flat_hash_map<std::string, std::string>;

// Reads the first of these that is in one of `folders`, or returns an empty list if none is:
// Kaggle's LOC_val_solution.csv, Tiny ImageNet's val_annotations.txt, and
// ILSVRC2012_devkit_t12.tar.gz, packed or unpacked.
absl::StatusOr<LabelList> ReadLabelList(std::span<const Path> folders);

}  // namespace trainmark::resnet

#endif  // TRAINMARK_WORKLOADS_RESNET_DATA_VALIDATION_LABELS_H_
