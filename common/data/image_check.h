// Decodes each image of a data set once before training, to find broken files early. The results
// are kept in the cache.

#ifndef TRAINMARK_COMMON_DATA_IMAGE_CHECK_H_
#define TRAINMARK_COMMON_DATA_IMAGE_CHECK_H_

#include <array>
#include <span>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "common/base/files.h"
#include "common/data/data_cache.h"
#include "common/data/image.h"
#include "common/data/image_files.h"

namespace trainmark {

inline constexpr size_t kMaxNamedFiles = 1000;

// Returns OK if there are no `problems`, and otherwise bad input that lists them. Each is a
// sentence that names a file.
absl::Status RefuseImages(std::span<const std::string> problems);

// The first 128 bits of a SHA-256.
using ShortDigest = std::array<char, 16>;

// What the check found out about one file. The cache stores the raw bytes of this struct.
struct ImageFacts {
  ShortDigest stamp;     // The digest of the file's path and FileStamp.
  ShortDigest contents;  // The digest of the file's bytes.
  int64_t bytes;
  ImageSize stored;
  ImageSize upright;  // The size after the EXIF orientation is applied.
};

struct CheckedImages {
  // Returns a digest of the contents of all the files, in order.
  std::string Digest() const;
  // Returns how many of these files have the same contents as some file in `others`.
  int64_t CountAlsoIn(const CheckedImages& others) const;

  std::vector<ImageFacts> facts;  // One entry for each file.
  bool read_any = false;          // False if the cache already had every file's result.
};

// Checks `files` on all cores. The results are remembered under `root`, the folder or file that
// lists them. The error names each broken file, up to kMaxNamedFiles of them.
//
// A file is read again only if its FileStamp has changed, and decoded again only if its contents
// have changed. Progress is saved, so an interrupted check loses little. One rank does the work for
// the whole job.
absl::StatusOr<CheckedImages> CheckImages(const Path& root, std::span<const ImageFile> files,
                                          const DataCache& cache);

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_DATA_IMAGE_CHECK_H_
