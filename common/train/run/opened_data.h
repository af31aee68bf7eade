// A workload's data splits, together with the digests that identify them.

#ifndef TRAINMARK_COMMON_TRAIN_RUN_OPENED_DATA_H_
#define TRAINMARK_COMMON_TRAIN_RUN_OPENED_DATA_H_

#include <string>

#include "common/base/sha256.h"
#include "common/train/workload.h"

namespace trainmark {

// `fingerprint` and `content_digest` cover only the splits that were opened.
struct OpenedData : Data {
  // The SHA-256 of the fingerprint, which summaries hold as data_sha256.
  std::string Digest() const { return Sha256().Add(fingerprint).Finish(); }

  std::string fingerprint;
  std::string content_digest;
};

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_TRAIN_RUN_OPENED_DATA_H_
