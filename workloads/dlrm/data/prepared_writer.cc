#include "workloads/dlrm/data/prepared_writer.h"

#include <string_view>
#include <utility>

#include "absl/crc/crc32c.h"
#include "common/base/status.h"
#include "common/base/status_macros.h"
#include "common/config/text_format.h"
#include "workloads/dlrm/data/prepared.h"

namespace trainmark::dlrm {
namespace {

uint32_t ExtendChecksum(uint32_t crc, std::string_view bytes) {
  return static_cast<uint32_t>(absl::ExtendCrc32c(absl::crc32c_t{crc}, bytes));
}

absl::StatusOr<File> OpenAndTruncate(const Path& path, int64_t bytes) {
  TM_ASSIGN_OR_RETURN(File file, File::OpenForAppending(path));
  if (std::cmp_less(std::filesystem::file_size(path), bytes)) {
    return BadInput("%s is cut short; remove its folder", path.string());
  }
  TM_RETURN_IF_ERROR(file.Truncate(bytes));
  return file;
}

}  // namespace

PreparedWriter::PreparedWriter(Path folder, PreparedManifest manifest, Vocabulary vocabulary)
    : folder_(std::move(folder)),
      manifest_(std::move(manifest)),
      vocabulary_(std::move(vocabulary)) {}

absl::StatusOr<PreparedWriter> PreparedWriter::Open(const Path& folder, PreparedManifest manifest) {
  TM_ASSIGN_OR_RETURN(Vocabulary vocabulary, LoadVocabulary(folder, manifest));
  PreparedWriter writer(folder, std::move(manifest), std::move(vocabulary));
  // Commit before truncating, so that the stored manifest never counts data that is gone.
  TM_RETURN_IF_ERROR(writer.Commit());
  const auto& sizes = Totals(writer.manifest_).vocabulary_sizes();
  for (int table = 0; writer.manifest_.renumbered() && table < kTables; ++table) {
    const int64_t size = table < sizes.size() ? sizes[table] : 0;
    TM_ASSIGN_OR_RETURN(File file,
                        OpenAndTruncate(folder / VocabularyFile(table), size * sizeof(uint32_t)));
    writer.files_.push_back(std::move(file));
  }
  TM_ASSIGN_OR_RETURN(File file, OpenAndTruncate(folder / kRowsFile, writer.rows() * sizeof(Row)));
  writer.files_.push_back(std::move(file));
  return writer;
}

void PreparedWriter::BeginSource(const std::string& stamp) {
  PreparedManifest::Source source = Totals(manifest_);
  source.set_stamp(stamp);
  if (manifest_.renumbered()) {
    source.mutable_vocabulary_sizes()->Resize(kTables, 0);
    source.mutable_vocabulary_crc32c()->Resize(kTables, 0);
  }
  *manifest_.add_sources() = std::move(source);
}

absl::Status PreparedWriter::Append(std::span<Row> rows, TextReader::Place place) {
  PreparedManifest::Source& totals = *manifest_.mutable_sources()->rbegin();
  if (manifest_.renumbered()) {
    const Vocabulary::Ids learnt = vocabulary_.AddAndRenumber(rows);
    for (int table = 0; table < kTables; ++table) {
      const std::string_view ids = BytesOf(std::span(learnt[table]));
      TM_RETURN_IF_ERROR(files_[table].Append(ids));
      totals.set_vocabulary_crc32c(table, ExtendChecksum(totals.vocabulary_crc32c(table), ids));
      totals.mutable_vocabulary_sizes()->at(table) += learnt[table].size();
    }
  }
  totals.set_rows(totals.rows() + rows.size());
  totals.set_rows_crc32c(ExtendChecksum(totals.rows_crc32c(), BytesOf(rows)));
  manifest_.mutable_place()->set_bytes(place.bytes);
  manifest_.mutable_place()->set_lines(place.lines);
  return files_.back().Append(BytesOf(rows));
}

absl::Status PreparedWriter::Commit() {
  for (File& file : files_) TM_RETURN_IF_ERROR(file.Sync());
  return WriteFileAtomically(folder_ / kManifestFile, ToTextProto(manifest_));
}

absl::Status PreparedWriter::Complete(Split split) {
  if (manifest_.renumbered()) {
    TM_ASSIGN_OR_RETURN(*manifest_.mutable_vocabulary_sha256(),
                        DigestVocabulary(folder_, manifest_));
  }
  manifest_.set_training_rows(split.training);
  manifest_.set_validation_rows(split.validation);
  manifest_.set_complete(true);
  return Commit();
}

}  // namespace trainmark::dlrm
