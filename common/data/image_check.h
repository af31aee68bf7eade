// Decodes each image of a data set once before training, and remembers what it has found.

#ifndef TRAINMARK_COMMON_DATA_IMAGE_CHECK_H_
#define TRAINMARK_COMMON_DATA_IMAGE_CHECK_H_

#include <array>
#include <span>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "common/base/files.h"
#include "common/data/data_cache.h"
#include "common/data/image.h"

namespace trainmark {

// 128 bits of a SHA-256.
using ShortDigest = std::array<char, 16>;

// What the check has found of one file. The cache stores these bytes.
struct ImageFacts {
  ShortDigest stamp;  // Of its path and its FileStamp.
  ShortDigest contents;
  int64_t bytes;
  ImageSize stored;
  ImageSize upright;  // With its EXIF orientation applied.
};

struct CheckedImages {
  // Of the contents of all the files, in their order.
  std::string Digest() const;
  // How many of these files have the contents of one among `others`.
  int64_t CountAlsoIn(const CheckedImages& others) const;

  std::vector<ImageFacts> facts;  // For each file.
  bool read_any = false;          // False if the cache knew them all.
};

// Checks `files`, which lie in or below `root`, on all cores, and names the first that is broken.
//
// A file is read again only if its FileStamp has changed, and decoded again only if its contents
// have. An interrupted check loses little. One rank of a job does the work for all.
absl::StatusOr<CheckedImages> CheckImages(const Path& root, std::span<const std::string> files,
                                          const DataCache& cache);

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_DATA_IMAGE_CHECK_H_
