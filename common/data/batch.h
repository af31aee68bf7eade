// A batch of samples, as a Dataset returns it and a workload consumes it.

#ifndef TRAINMARK_COMMON_DATA_BATCH_H_
#define TRAINMARK_COMMON_DATA_BATCH_H_

#include <cstdint>
#include <map>
#include <string>

#include "torch/types.h"

namespace trainmark {

// Named tensors whose first dimension is the sample. Ragged data is padded, with its lengths in a
// separate tensor.
struct Batch {
  int64_t size() const { return ids.size(0); }
  const torch::Tensor& operator[](const std::string& name) const { return tensors.at(name); }

  // Returns the batch on `device`, ready for use on the current stream. This never waits if the
  // batch came from Upload.
  Batch To(torch::Device device) const;
  // Copies the batch to `device` through pinned memory, on the copy stream so that the copies
  // overlap with training, and waits for them. Call To on the result before using it on another
  // stream.
  Batch Upload(torch::Device device) const;
  // Copies the host tensors into pinned memory, so that a later To(gpu) does not wait for the
  // device.
  Batch Pin(torch::Device gpu) const;

  Batch Clone() const;
  // Returns views of `count` samples, starting at `first`.
  Batch Slice(int64_t first, int64_t count) const;

  torch::Tensor ids;  // [N] int64: each sample's index in its data set.
  std::map<std::string, torch::Tensor> tensors;
};

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_DATA_BATCH_H_
