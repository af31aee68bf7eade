#ifndef TRAINMARK_WORKLOADS_DLRM_DATA_PREPARED_WRITER_H_
#define TRAINMARK_WORKLOADS_DLRM_DATA_PREPARED_WRITER_H_

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "common/base/files.h"
#include "workloads/dlrm/data/layout.h"
#include "workloads/dlrm/data/prepared.h"
#include "workloads/dlrm/data/prepared.pb.h"
#include "workloads/dlrm/data/row.h"
#include "workloads/dlrm/data/text_reader.h"
#include "workloads/dlrm/data/vocabulary.h"

namespace trainmark::dlrm {

// Writes a prepared folder. After a crash, writing can resume from the last Commit.
class PreparedWriter {
 public:
  // Resumes from `manifest`, which is the folder's own manifest or a copy without its later
  // sources. Data that `manifest` does not count is truncated.
  static absl::StatusOr<PreparedWriter> Open(const Path& folder, PreparedManifest manifest);

  void BeginSource(const std::string& stamp);
  void EndSource() { manifest_.clear_place(); }
  // Appends the rows, after renumbering their ids in place if the manifest says so. `place` is the
  // read position in the source after these rows.
  absl::Status Append(std::span<Row> rows, TextReader::Place place);
  absl::Status Commit();
  absl::Status Complete(Split split);

  const PreparedManifest& manifest() const { return manifest_; }
  int64_t rows() const { return Totals(manifest_).rows(); }

 private:
  PreparedWriter(Path folder, PreparedManifest manifest, Vocabulary vocabulary);

  Path folder_;
  PreparedManifest manifest_;
  Vocabulary vocabulary_;
  // A vocabulary file per table if ids are renumbered, and then the file of rows.
  std::vector<File> files_;
};

}  // namespace trainmark::dlrm

#endif  // TRAINMARK_WORKLOADS_DLRM_DATA_PREPARED_WRITER_H_
