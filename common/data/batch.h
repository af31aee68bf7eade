#ifndef TRAINMARK_COMMON_DATA_BATCH_H_
#define TRAINMARK_COMMON_DATA_BATCH_H_

#include <cstdint>
#include <map>
#include <string>

#include "torch/types.h"

namespace trainmark {

// Named tensors whose first dimension is the sample. Ragged data is padded, and has its counts in
// a tensor of their own.
struct Batch {
  int64_t size() const { return ids.size(0); }
  const torch::Tensor& operator[](const std::string& name) const { return tensors.at(name); }

  // For use on the device's current stream. Never waits for a batch that was uploaded.
  Batch To(torch::Device device) const;
  // Copies through pinned memory on the stream for copies, while the device trains, and waits for
  // them. To() then hands the result to the stream that uses it.
  Batch Upload(torch::Device device) const;
  // Copies what is on the host into pinned memory, from which To(gpu) does not wait for the device.
  Batch Pin(torch::Device gpu) const;

  Batch Clone() const;
  // Views of `count` samples.
  Batch Slice(int64_t first, int64_t count) const;

  torch::Tensor ids;  // int64: each sample's place in its data set.
  std::map<std::string, torch::Tensor> tensors;
};

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_DATA_BATCH_H_
