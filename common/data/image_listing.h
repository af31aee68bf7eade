// Lists the images in folders and tar archives.

#ifndef TRAINMARK_COMMON_DATA_IMAGE_LISTING_H_
#define TRAINMARK_COMMON_DATA_IMAGE_LISTING_H_

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "common/base/files.h"
#include "common/data/data_cache.h"
#include "common/data/image_files.h"

namespace trainmark {

// An archive may hold archives, as ImageNet's does, but those may hold no more.
inline constexpr int kMaxArchiveDepth = 2;
inline constexpr int kMaxClassNumber = 999'999;

// Whether a name ends as that of an archive does. Zip and compressed tar archives count, so that
// they are refused by name.
bool IsArchiveName(std::string_view name);

// Lists the images in `places`, each of which is a folder, an archive or an image. Folders are
// read to any depth in byte order, and archives in the order in which they are stored. It skips
// clutter, run folders, and links that lead back to a parent folder. Every other file counts as an
// image, so that an unsupported format is reported and not silently dropped. The cache keeps each
// archive's list of members, and its journal gets a note of the files that were skipped.
absl::StatusOr<std::vector<ImageFile>> ListImages(std::span<const Path> places,
                                                  const DataCache& cache);

// Returns the images that `predict` runs on, of which there must be some. If `path` is a data set
// with a training split and another split, only the splits' images are listed.
absl::StatusOr<std::vector<ImageFile>> ListImagesToPredict(const Path& path,
                                                           const DataCache& cache);

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_DATA_IMAGE_LISTING_H_
