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

// Fills a prepared folder. After a crash, it is as it was at the last Commit.
class PreparedWriter {
 public:
  // Goes on from `manifest`, which is the folder's own, perhaps without its later sources.
  static absl::StatusOr<PreparedWriter> Open(const Path& folder, PreparedManifest manifest);

  void BeginSource(const std::string& stamp);
  void EndSource() { manifest_.clear_place(); }
  // Renumbers the rows in place, if that is the setting. `place` is the source's, after them.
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
  std::vector<File> files_;  // The vocabulary of each table, if there is one, and last the rows.
};

}  // namespace trainmark::dlrm

#endif  // TRAINMARK_WORKLOADS_DLRM_DATA_PREPARED_WRITER_H_
