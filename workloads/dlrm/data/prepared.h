// A folder of prepared Criteo data; docs/formats.md describes it.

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
// Within the cache. It holds a prepared folder for each set of source files and settings.
inline constexpr std::string_view kPreparedFolders = "criteo-v1";
inline constexpr std::string_view kManifestFile = "criteo.textproto";
inline constexpr std::string_view kRowsFile = "rows.bin";
inline constexpr int64_t kRowsInBlock = 256;  // Each block has a checksum.
std::string VocabularyFile(int table);

// What all its sources have added up to.
const PreparedManifest::Source& Totals(const PreparedManifest& manifest);

// A newer format is bad input.
absl::StatusOr<PreparedManifest> ReadManifest(const Path& folder);

struct Prepared {
  // Bad input unless the folder is complete and its rows are all there.
  static absl::StatusOr<Prepared> Open(const Path& folder);

  // A name for what is derived from these rows in the cache, wherever their folder lies.
  std::string Key() const;

  // Its rows, which are verified as they are read. The first call for a set of rows reads them all,
  // compares them with the manifest, and leaves a checksum for each block in the cache.
  absl::StatusOr<CheckedFile> OpenRows(const DataCache& cache) const;

  Path folder;
  PreparedManifest manifest;
  MappedFile file;
};

// What the manifest's vocabulary_sha256 must be.
absl::StatusOr<std::string> DigestVocabulary(const Path& folder, const PreparedManifest& manifest);

// As much of it as the manifest counts. Bad input if it does not match its checksums.
absl::StatusOr<Vocabulary> LoadVocabulary(const Path& folder, const PreparedManifest& manifest);
// Looks for the vocabulary with this digest among the prepared folders of `cache`.
absl::StatusOr<Vocabulary> FindVocabulary(std::string_view sha256, const Path& cache);

}  // namespace trainmark::dlrm

#endif  // TRAINMARK_WORKLOADS_DLRM_DATA_PREPARED_H_
