#ifndef TRAINMARK_WORKLOADS_RESNET_DEVICE_DECODER_H_
#define TRAINMARK_WORKLOADS_RESNET_DEVICE_DECODER_H_

#include <atomic>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "absl/base/thread_annotations.h"
#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "absl/synchronization/mutex.h"
#include "common/data/image.h"
#include "common/data/resize.h"
#include "torch/types.h"
#include "workloads/resnet/nvjpeg.h"

namespace trainmark::resnet {

// DecodeImage and Resize for a batch, on a GPU. The files that nvJPEG refuses, such as PNG and
// CMYK, are decoded on the host and uploaded. Several threads may read at once.
class DeviceDecoder {
 public:
  // On a CPU all files are decoded on the host, and the GPU's resizing is emulated.
  explicit DeviceDecoder(torch::Device device) : device_(device), nvjpeg_(Nvjpeg::Create(device)) {}

  // Returns [N, size.height, size.width, 3] uint8 once it is complete, for use through MoveTo.
  // `choose` picks what is kept of image i, given its size. An error names the file.
  absl::StatusOr<torch::Tensor> Read(std::span<const std::string> paths,
                                     absl::FunctionRef<Cut(int64_t i, ImageSize)> choose,
                                     ImageSize size, bool antialias);

  int64_t decoded_on_host() const { return decoded_on_host_; }

 private:
  absl::StatusOr<std::vector<torch::Tensor>> Decode(std::span<const std::string> paths);

  const torch::Device device_;
  absl::Mutex mutex_;
  const std::unique_ptr<Nvjpeg> nvjpeg_ ABSL_PT_GUARDED_BY(mutex_);
  std::atomic<int64_t> decoded_on_host_ = 0;
};

}  // namespace trainmark::resnet

#endif  // TRAINMARK_WORKLOADS_RESNET_DEVICE_DECODER_H_
