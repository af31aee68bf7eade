// Finds and reads image files.

#ifndef TRAINMARK_COMMON_DATA_IMAGE_FILES_H_
#define TRAINMARK_COMMON_DATA_IMAGE_FILES_H_

#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "common/base/files.h"
#include "common/data/image.h"
#include "common/data/orientation.h"

namespace trainmark {

// Whether a file or folder is one that operating systems or labelling tools leave beside images,
// such as Thumbs.db or a .json file.
bool IsClutter(const std::filesystem::directory_entry& entry);

// Lists the files in and below `folder` in byte order. It skips hidden files, clutter, run folders,
// and links that lead back to a parent folder. Every other file counts as an image, so that an
// unsupported format is reported and not silently dropped.
absl::StatusOr<std::vector<std::string>> ListImages(const Path& folder);

// Returns the files that `predict` runs on: `path` itself if it is a file, and otherwise the images
// in that folder, of which there must be some. If the folder is a data set with a training split
// and another split, only the splits' images are listed.
absl::StatusOr<std::vector<std::string>> ListImagesToPredict(const Path& path);

// Twice the size of the largest allowed image as 8-bit RGBA.
inline constexpr int64_t kMaxImageFileBytes = int64_t{1} << 31;

// Returns the bytes of an image file. It rejects anything but a regular file, and rejects a large
// file that is not an image without reading all of it.
absl::StatusOr<std::string> ReadImageFile(const std::string& path);

// Reads and decodes a file.
absl::StatusOr<Image> ReadImage(const std::string& path, ExifTag tag = ExifTag::kApply);

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_DATA_IMAGE_FILES_H_
