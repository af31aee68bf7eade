// Finds image files, and checks that they can be decoded.

#ifndef TRAINMARK_COMMON_DATA_IMAGE_FILES_H_
#define TRAINMARK_COMMON_DATA_IMAGE_FILES_H_

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "common/base/files.h"
#include "common/data/image.h"
#include "common/logging/journal.h"

namespace trainmark {

// Whether a file or folder is one that systems and labelling tools leave beside images.
bool IsClutter(const std::filesystem::directory_entry& entry);

// The files in and below `folder` in byte order, without hidden files and clutter. Whatever else
// is there counts as an image, so that a format we cannot read is reported and not dropped.
absl::StatusOr<std::vector<std::string>> ListImages(const Path& folder);

// What `predict` runs on: the images of a folder, which must have some, or else the one file.
absl::StatusOr<std::vector<std::string>> ImagesAt(const Path& path);

// Decodes every file in full, on all cores, and names the first that is broken.
//
// Each group of files that passes leaves a mark in `cache`, keyed by their paths, sizes and times,
// so that a later call or one after an interruption skips them. One process at a time works on the
// same files.
//
// `sizes` are those that annotations give the images, if there are any.
absl::Status CheckImages(std::span<const std::string> files, const Path& cache, Journal& journal,
                         std::span<const ImageSize> sizes = {});

// Reads and decodes a file, which must have the size given, if one is.
absl::StatusOr<Image> ReadImage(const std::string& file, std::optional<ImageSize> size = {});

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_DATA_IMAGE_FILES_H_
