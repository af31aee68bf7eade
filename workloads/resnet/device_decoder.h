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
#include "common/data/orientation.h"
#include "common/data/resize.h"
#include "common/logging/journal.h"
#include "torch/types.h"
#include "workloads/resnet/nvjpeg.h"

namespace trainmark::resnet {

// DecodeImage and Resize for a batch, on a GPU. The files that nvJPEG refuses, such as PNG and
// CMYK, are decoded on the host and uploaded. Several threads may read at once.
class DeviceDecoder {
 public:
  // So many threads can decode at once, each with a state of nvJPEG and a stream of its own.
  static constexpr int kLanes = 4;

  // Without `use_nvjpeg` all files are decoded on the host, and only resized on the device. The
  // `journal` hears how many files nvJPEG has refused, when that reaches 1, 10, 100 and so on.
  DeviceDecoder(torch::Device device, bool use_nvjpeg, Journal& journal);

  // For people: what decodes.
  const std::string& description() const { return description_; }

  // Returns [N, size.height, size.width, 3] uint8 once it is complete, for use through MoveTo.
  // `choose` picks what is kept of image i, given its size. An error names the file.
  absl::StatusOr<torch::Tensor> Read(std::span<const std::string> paths,
                                     absl::FunctionRef<Cut(int64_t i, ImageSize)> choose,
                                     ImageSize size, bool antialias, ExifTag tag = ExifTag::kApply);

  int64_t decoded_on_host() const { return decoded_on_host_; }

 private:
  absl::StatusOr<std::vector<torch::Tensor>> Decode(std::span<const std::string> paths,
                                                    ExifTag tag);

  std::vector<torch::Tensor> DecodeWithNvjpeg(std::span<const std::string> files);
  void NoteRefusal(const std::string& path);

  const torch::Device device_;
  Journal& journal_;
  std::string description_ = "the host, and resized on the device";
  std::vector<std::unique_ptr<Nvjpeg>> lanes_;  // Each is used by the thread that has its number.
  absl::Mutex mutex_;
  std::vector<int> idle_lanes_ ABSL_GUARDED_BY(mutex_);
  std::atomic<int64_t> decoded_ = 0;
  std::atomic<int64_t> decoded_on_host_ = 0;
};

}  // namespace trainmark::resnet

#endif  // TRAINMARK_WORKLOADS_RESNET_DEVICE_DECODER_H_
