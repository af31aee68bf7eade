#include "workloads/dlrm/data/prepared.h"

#include <vector>

#include "absl/crc/crc32c.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "common/base/sha256.h"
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

absl::StatusOr<PreparedFolder> PreparedFolder::Open(const Path& folder) {
  PreparedFolder prepared = {.folder = folder};
  TM_ASSIGN_OR_RETURN(prepared.manifest, ReadManifest(folder));
  const PreparedManifest& manifest = prepared.manifest;
  if (!manifest.complete()) {
    return BadInput("%s is not finished; run prepare on its source files again", folder.string());
  }
  TM_ASSIGN_OR_RETURN(prepared.file, MappedFile::Open(folder / kRowsFile));
  const int64_t rows = prepared.file.contents().size() / sizeof(Row);
  if (rows != Totals(manifest).rows() || manifest.training_rows() < 0 ||
      manifest.validation_rows() < 0 ||
      manifest.validation_rows() > rows - manifest.training_rows()) {
    return Damaged(folder / kRowsFile);
  }
  return prepared;
}

std::string PreparedFolder::Key() const {
  return CacheKey(absl::StrCat(Totals(manifest).rows(), " ", Totals(manifest).rows_crc32c(), " ",
                               manifest.training_rows(), " ", Totals(manifest).stamp()));
}

absl::StatusOr<CheckedFile> PreparedFolder::OpenRows(const DataCache& cache) const {
  constexpr int64_t kBlockBytes = kRowsInBlock * sizeof(Row);
  const auto sum_up = [&]() -> absl::StatusOr<std::string> {
    constexpr int64_t kPartBytes = 2048 * kBlockBytes;
    if (file.contents().size() > 16 * kPartBytes) cache.journal.Say("verifying the prepared rows");
    std::string checksums;
    absl::crc32c_t whole{0};
    for (size_t first = 0; first < file.contents().size(); first += kPartBytes) {
      const std::string_view part = file.contents().substr(first, kPartBytes);
      const std::vector<uint32_t> blocks = BlockChecksums(part, kBlockBytes);
      for (size_t i = 0; i < blocks.size(); ++i) {
        whole = absl::ConcatCrc32c(whole, absl::crc32c_t{blocks[i]},
                                   part.substr(i * kBlockBytes, kBlockBytes).size());
      }
      checksums += BytesOf(std::span(blocks));
      MappedFile::Release(part);
    }
    if (whole != absl::crc32c_t{Totals(manifest).rows_crc32c()}) return Damaged(folder / kRowsFile);
    return checksums;
  };
  TM_ASSIGN_OR_RETURN(const std::string checksums,
                      GetOrCompute(cache, Path("criteo-checksums-v1") / Key(), "", sum_up));
  return CheckedFile::Open(folder / kRowsFile, checksums, kBlockBytes,
                           "remove its folder and prepare the data again");
}

absl::StatusOr<std::string> DigestVocabulary(const Path& folder, const PreparedManifest& manifest) {
  Sha256 digest;
  for (int table = 0; const int64_t size : Totals(manifest).vocabulary_sizes()) {
    TM_ASSIGN_OR_RETURN(const MappedFile file, MappedFile::Open(folder / VocabularyFile(table++)));
    digest.Add(absl::StrCat(size, "\n")).Add(file.contents());
  }
  return digest.Finish();
}

absl::StatusOr<Vocabulary> LoadVocabulary(const Path& folder, const PreparedManifest& manifest) {
  if (manifest.has_vocabulary_sha256()) {
    TM_ASSIGN_OR_RETURN(const std::string digest, DigestVocabulary(folder, manifest));
    if (digest != manifest.vocabulary_sha256()) return Damaged(folder / "vocabulary-*.bin");
  }
  Vocabulary vocabulary(manifest.id_modulus());
  const auto& checksums = Totals(manifest).vocabulary_crc32c();
  const auto& sizes = Totals(manifest).vocabulary_sizes();
  for (int table = 0; table < std::min(kTables, sizes.size()); ++table) {
    TM_ASSIGN_OR_RETURN(const MappedFile file, MappedFile::Open(folder / VocabularyFile(table)));
    const std::span<const uint32_t> ids = ViewAs<uint32_t>(file);
    const size_t size = sizes[table];
    if (ids.size() < size ||
        (table < checksums.size() &&
         absl::ComputeCrc32c(BytesOf(ids.first(size))) != absl::crc32c_t{checksums[table]})) {
      return Damaged(folder / VocabularyFile(table));
    }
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
