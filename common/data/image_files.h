// Reads an image that is a file of its own, or a member of a tar archive.

#ifndef TRAINMARK_COMMON_DATA_IMAGE_FILES_H_
#define TRAINMARK_COMMON_DATA_IMAGE_FILES_H_

#include <cstdint>
#include <optional>
#include <string>

#include "absl/status/statusor.h"
#include "common/data/image.h"
#include "common/data/orientation.h"

namespace trainmark {

// Where the bytes of an image are.
struct ImageFile {
  bool is_member() const { return archive_name_size > 0; }
  // The file that holds the bytes.
  std::string path() const { return is_member() ? name.substr(0, archive_name_size) : name; }

  // The file's path. A member is named as if its archive were a folder.
  std::string name;
  // The other fields are only for a member.
  size_t archive_name_size = 0;  // How much of `name` is the archive's path.
  int64_t offset = 0;
  int64_t bytes = 0;
  // The number in the member's .cls file, by which a WebDataset shard gives its class.
  std::optional<int> class_number = {};
  // Whether other members belong to the same WebDataset sample, as a caption does.
  bool has_sidecar = false;
};

// Twice the size of the largest allowed image as 8-bit RGBA.
inline constexpr int64_t kMaxImageFileBytes = int64_t{1} << 31;

// Returns the bytes of an image. It rejects anything but a regular file, and rejects a large
// file that is not an image without reading all of it.
absl::StatusOr<std::string> ReadImageFile(const ImageFile& image);

// Reads and decodes an image.
absl::StatusOr<Image> ReadImage(const ImageFile& image, ExifTag tag = ExifTag::kApply);

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_DATA_IMAGE_FILES_H_
