#include "common/data/image_files.h"

#include <sys/stat.h>
#include <unistd.h>
#include <cerrno>
#include <cstring>

#include "common/base/files.h"
#include "common/base/status.h"
#include "common/base/status_macros.h"
#include "common/data/decode.h"

namespace trainmark {
namespace {

absl::StatusOr<std::string> ReadRange(const File& file, int64_t offset, int64_t size) {
  std::string bytes(size, '\0');
  for (int64_t done = 0; done < size;) {
    const ssize_t count = pread(file.descriptor(), bytes.data() + done, size - done, offset + done);
    if (count < 0 && errno == EINTR) continue;
    if (count <= 0) {
      return BadInput("cannot read %s: %s", file.path().string(),
                      count == 0 ? "it has become shorter" : std::strerror(errno));
    }
    done += count;
  }
  return bytes;
}

}  // namespace

absl::StatusOr<std::string> ReadImageFile(const ImageFile& image) {
  TM_ASSIGN_OR_RETURN(const File file, File::OpenForReading(image.path()));
  struct stat status = {};
  if (fstat(file.descriptor(), &status) != 0 || !S_ISREG(status.st_mode)) {
    return BadInput("%s is not a regular file", image.path());
  }
  const int64_t size = image.is_member() ? image.bytes : status.st_size;
  // Only a large file has its signature checked first. Decoding will reject a small one.
  if (size > 1 << 24) {
    TM_ASSIGN_OR_RETURN(const std::string start, ReadRange(file, image.offset, 512));
    TM_RETURN_IF_ERROR(At(image.name, CheckImageSignature(start)));
  }
  if (size > kMaxImageFileBytes) {
    return BadInput("%s has %d bytes, above the limit of %d for an image", image.name, size,
                    kMaxImageFileBytes);
  }
  return ReadRange(file, image.offset, size);
}

absl::StatusOr<Image> ReadImage(const ImageFile& image, ExifTag tag) {
  TM_ASSIGN_OR_RETURN(const std::string bytes, ReadImageFile(image));
  absl::StatusOr<Image> decoded = DecodeImage(bytes, tag);
  TM_RETURN_IF_ERROR(At(image.name, decoded.status()));
  return decoded;
}

}  // namespace trainmark
