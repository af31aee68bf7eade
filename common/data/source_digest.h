// Identifies a user's source files by their contents.

#ifndef TRAINMARK_COMMON_DATA_SOURCE_DIGEST_H_
#define TRAINMARK_COMMON_DATA_SOURCE_DIGEST_H_

#include <span>
#include <string>

#include "absl/status/statusor.h"
#include "common/base/files.h"
#include "common/data/data_cache.h"

namespace trainmark {

// Returns a digest of the contents of `files`, in order. Their names and locations do not affect
// it.
//
// The cache keeps the digest together with each file's FileStamp, so the files are read again only
// after one has been changed or touched. Large files are hashed in parallel. Anything but a regular
// file is bad input.
absl::StatusOr<std::string> DigestSources(std::span<const Path> files, const DataCache& cache);

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_DATA_SOURCE_DIGEST_H_
