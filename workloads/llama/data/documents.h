// The interface of tokenised documents, from which samples are made.

#ifndef TRAINMARK_WORKLOADS_LLAMA_DATA_DOCUMENTS_H_
#define TRAINMARK_WORKLOADS_LLAMA_DATA_DOCUMENTS_H_

#include <cstdint>
#include <span>

#include "absl/status/status.h"

namespace trainmark::llama {

// Any thread may read from it.
class Documents {
 public:
  virtual ~Documents() = default;

  virtual int64_t documents() const = 0;
  virtual int64_t LengthOf(int64_t document) const = 0;

  // Fills `tokens` from one document, starting with its token `first`. Damage is bad input, and so
  // is a token outside [0, vocabulary), which is named with its place.
  virtual absl::Status Read(int64_t document, int64_t first, int64_t vocabulary,
                            std::span<int64_t> tokens) const = 0;
};

}  // namespace trainmark::llama

#endif  // TRAINMARK_WORKLOADS_LLAMA_DATA_DOCUMENTS_H_
