#include "common/base/files.h"
#include "common/testing/fuzzing.h"
#include "common/testing/temporary_folder.h"
#include "workloads/dlrm/data/prepared.h"

namespace trainmark {

void Fuzz(std::string_view input) {
  static const TemporaryFolder folder;
  static const Path rows = folder.Write(dlrm::kRowsFile, std::string(3 * sizeof(dlrm::Row), 0));
  static const Path ids = folder.Write(dlrm::VocabularyFile(0), "12345678");
  ABSL_CHECK_OK(File::Create(folder.path() / dlrm::kManifestFile)->Append(input));
  const absl::StatusOr<dlrm::PreparedFolder> prepared = dlrm::PreparedFolder::Open(folder.path());
  if (!Accepted(prepared.status())) return;
  const dlrm::PreparedManifest& manifest = prepared->manifest;
  ABSL_CHECK_LE(manifest.training_rows() + manifest.validation_rows(),
                prepared->file.contents().size() / sizeof(dlrm::Row));
  Accepted(dlrm::LoadVocabulary(folder.path(), manifest).status());
}

}  // namespace trainmark
