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

// Whether a file or folder is one that systems and labelling tools leave beside images.
bool IsClutter(const std::filesystem::directory_entry& entry);

// The files in and below `folder` in byte order, without hidden files and clutter. Whatever else
// is there counts as an image, so that a format we cannot read is reported and not dropped. Run
// folders are left out, and so are links that lead back up.
absl::StatusOr<std::vector<std::string>> ListImages(const Path& folder);

// What `predict` runs on: the images of a folder, which must have some, or else the one file. Of a
// data set with a folder for training, they are those of its splits.
absl::StatusOr<std::vector<std::string>> ImagesAt(const Path& path);

// Twice what the largest image takes as RGBA of 8 bits.
inline constexpr int64_t kMaxImageFileBytes = int64_t{1} << 31;

// The bytes of an image file. It refuses what is no regular file, and a large file that is no
// image, without reading it.
absl::StatusOr<std::string> ReadImageFile(const std::string& path);

// Reads and decodes a file.
absl::StatusOr<Image> ReadImage(const std::string& path, ExifTag tag = ExifTag::kApply);

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_DATA_IMAGE_FILES_H_
