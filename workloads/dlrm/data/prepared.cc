#include "workloads/dlrm/data/prepared.h"

#include <vector>

#include "absl/strings/str_format.h"
#include "common/base/status.h"
#include "common/base/status_macros.h"
#include "common/config/text_format.h"

namespace trainmark::dlrm {
namespace {

template <typename T>
std::span<const T> ViewAs(const MappedFile& file) {
  return {reinterpret_cast<const T*>(file.contents().data()), file.contents().size() / sizeof(T)};
}

absl::Status Damaged(const Path& file) {
  return BadInput("%s does not hold what %s says; remove its folder and prepare the data again",
                  file.string(), kManifestFile);
}

}  // namespace

std::string VocabularyFile(int table) { return absl::StrFormat("vocabulary-%02d.bin", table); }

const PreparedManifest::Source& Totals(const PreparedManifest& manifest) {
  return manifest.sources().empty() ? PreparedManifest::Source::default_instance()
                                    : *manifest.sources().rbegin();
}

absl::StatusOr<PreparedManifest> ReadManifest(const Path& folder) {
  PreparedManifest manifest;
  TM_RETURN_IF_ERROR(ReadTextProto(folder / kManifestFile, manifest));
  if (manifest.format_version() > kPreparedFormatVersion) {
    return BadInput("the prepared data in %s has format version %d; it needs a newer Trainmark",
                    folder.string(), manifest.format_version());
  }
  return manifest;
}

absl::StatusOr<Prepared> Prepared::Open(const Path& folder) {
  Prepared prepared = {.folder = folder};
  TM_ASSIGN_OR_RETURN(prepared.manifest, ReadManifest(folder));
  const PreparedManifest& manifest = prepared.manifest;
  if (!manifest.complete()) {
    return BadInput("%s is not finished; run prepare on its source files again", folder.string());
  }
  TM_ASSIGN_OR_RETURN(prepared.file, MappedFile::Open(folder / kRowsFile));
  const int64_t rows = std::ssize(prepared.rows());
  if (rows != Totals(manifest).rows() || manifest.training_rows() < 0 ||
      manifest.validation_rows() < 0 ||
      manifest.validation_rows() > rows - manifest.training_rows()) {
    return Damaged(folder / kRowsFile);
  }
  return prepared;
}

std::span<const Row> Prepared::rows() const { return ViewAs<Row>(file); }

absl::StatusOr<Vocabulary> LoadVocabulary(const Path& folder, const PreparedManifest& manifest) {
  Vocabulary vocabulary(manifest.id_modulus());
  const auto& sizes = Totals(manifest).vocabulary_sizes();
  for (int table = 0; table < std::min(kTables, sizes.size()); ++table) {
    TM_ASSIGN_OR_RETURN(const MappedFile file, MappedFile::Open(folder / VocabularyFile(table)));
    const std::span<const uint32_t> ids = ViewAs<uint32_t>(file);
    const size_t size = sizes[table];
    if (ids.size() < size) return Damaged(folder / VocabularyFile(table));
    vocabulary.Restore(table, ids.first(size));
  }
  return vocabulary;
}

absl::StatusOr<Vocabulary> FindVocabulary(std::string_view sha256, const Path& cache) {
  for (const Path& folder : ListFolder(cache / kPreparedFolders)
                                .value_or(std::vector<std::filesystem::directory_entry>())) {
    const absl::StatusOr<PreparedManifest> manifest = ReadManifest(folder);
    if (manifest.ok() && manifest->vocabulary_sha256() == sha256) {
      return LoadVocabulary(folder, *manifest);
    }
  }
  return BadInput(
      "the weights number ids as their training data did, and that numbering is not in %s; run "
      "prepare on that data with the run's preset, or copy its prepared folder there",
      (cache / kPreparedFolders).string());
}

}  // namespace trainmark::dlrm
