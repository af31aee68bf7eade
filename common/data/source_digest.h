#ifndef TRAINMARK_COMMON_DATA_SOURCE_DIGEST_H_
#define TRAINMARK_COMMON_DATA_SOURCE_DIGEST_H_

#include <span>
#include <string>

#include "absl/status/statusor.h"
#include "common/base/files.h"
#include "common/data/data_cache.h"

namespace trainmark {

// A digest of what the user's `files` hold, in their order. Their names and places do not count.
//
// The cache remembers it together with each file's FileStamp, so they are read again only after one
// has changed or been touched. Large files are read on all threads. Anything but a regular file is
// bad input.
absl::StatusOr<std::string> DigestSources(std::span<const Path> files, const DataCache& cache);

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_DATA_SOURCE_DIGEST_H_
