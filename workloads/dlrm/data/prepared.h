// Reads a folder of prepared Criteo data: a manifest, one binary Row per line of text and, if ids
// were renumbered, a vocabulary file per table. docs/formats.md describes the format.

#ifndef TRAINMARK_WORKLOADS_DLRM_DATA_PREPARED_H_
#define TRAINMARK_WORKLOADS_DLRM_DATA_PREPARED_H_

#include <span>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "common/base/files.h"
#include "common/base/mapped_file.h"
#include "common/data/checked_file.h"
#include "common/data/data_cache.h"
#include "workloads/dlrm/data/prepared.pb.h"
#include "workloads/dlrm/data/vocabulary.h"

namespace trainmark::dlrm {

inline constexpr int kPreparedFormatVersion = 1;
// The subfolder of the cache that holds one prepared folder per set of source files and settings.
inline constexpr std::string_view kPreparedFolders = "criteo-v1";
inline constexpr std::string_view kManifestFile = "criteo.textproto";
inline constexpr std::string_view kRowsFile = "rows.bin";
inline constexpr int64_t kRowsInBlock = 256;  // Each block has a checksum.
std::string VocabularyFile(int table);

// Returns the totals over all sources. They are in the last source, whose fields are cumulative.
const PreparedManifest::Source& Totals(const PreparedManifest& manifest);

// Returns bad input if the manifest has a newer format version than this program.
absl::StatusOr<PreparedManifest> ReadManifest(const Path& folder);

struct PreparedFolder {
  // Returns bad input unless the folder is complete and holds all the rows that its manifest
  // counts.
  static absl::StatusOr<PreparedFolder> Open(const Path& folder);

  // A cache key for data that is derived from these rows. It does not depend on the folder's path.
  std::string Key() const;

  // Opens the rows so that each block is verified when it is read. The first call for a data set
  // reads all rows, checks them against the manifest, and stores per-block checksums in the cache.
  absl::StatusOr<CheckedFile> OpenRows(const DataCache& cache) const;

  Path folder;
  PreparedManifest manifest;
  MappedFile file;
};

// Computes the value of the manifest's vocabulary_sha256 from the vocabulary files.
absl::StatusOr<std::string> DigestVocabulary(const Path& folder, const PreparedManifest& manifest);

// Loads as many ids as the manifest counts. Returns bad input if they do not match their checksums.
absl::StatusOr<Vocabulary> LoadVocabulary(const Path& folder, const PreparedManifest& manifest);
// Looks for the vocabulary with this digest among the prepared folders of `cache`.
absl::StatusOr<Vocabulary> FindVocabulary(std::string_view sha256, const Path& cache);

}  // namespace trainmark::dlrm

#endif  // TRAINMARK_WORKLOADS_DLRM_DATA_PREPARED_H_
