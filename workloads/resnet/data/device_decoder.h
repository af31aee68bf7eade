#ifndef TRAINMARK_WORKLOADS_RESNET_DATA_DEVICE_DECODER_H_
#define TRAINMARK_WORKLOADS_RESNET_DATA_DEVICE_DECODER_H_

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
#include "common/data/image_files.h"
#include "common/data/nvjpeg.h"
#include "common/data/orientation.h"
#include "common/data/resize.h"
#include "common/logging/journal.h"
#include "torch/types.h"

namespace trainmark::resnet {

// Does the work of DecodeImage and Resize for a whole batch on a GPU. Files that nvJPEG rejects,
// such as PNG and CMYK images, are decoded on the host and uploaded. Several threads may call Read
// at once.
class DeviceDecoder {
 public:
  // How many threads can decode at once. Each lane has its own nvJPEG state and its own stream.
  static constexpr int kLanes = 4;

  // Without `use_nvjpeg`, all files are decoded on the host and only resized on the device. A note
  // goes to `journal` when the number of files that nvJPEG has rejected reaches 1, 10, 100 and so
  // on.
  DeviceDecoder(torch::Device device, bool use_nvjpeg, Journal& journal);

  // Names the decoder, for the log.
  const std::string& description() const { return description_; }

  // Returns [N, size.height, size.width, 3] uint8 on the device, and waits until it is complete.
  // Pass the result through MoveTo before using it on another stream. `choose` is given the index
  // and size of each image, and picks the region to resize. An error names the file.
  absl::StatusOr<torch::Tensor> Read(std::span<const ImageFile> sources,
                                     absl::FunctionRef<CropRegion(int64_t i, ImageSize)> choose,
                                     ImageSize size, bool antialias, ExifTag tag = ExifTag::kApply);

  int64_t decoded_on_host() const { return decoded_on_host_; }

 private:
  absl::StatusOr<std::vector<torch::Tensor>> Decode(std::span<const ImageFile> sources,
                                                    ExifTag tag);

  std::vector<torch::Tensor> DecodeWithNvjpeg(std::span<const std::string> files);
  void NoteHostFallback(const std::string& path);

  const torch::Device device_;
  Journal& journal_;
  std::string description_ = "the host, and resized on the device";
  // A thread takes an index from `idle_lanes_` to use one.
  std::vector<std::unique_ptr<Nvjpeg>> lanes_;
  absl::Mutex mutex_;
  std::vector<int> idle_lanes_ ABSL_GUARDED_BY(mutex_);
  std::atomic<int64_t> decoded_ = 0;
  std::atomic<int64_t> decoded_on_host_ = 0;
};

}  // namespace trainmark::resnet

#endif  // TRAINMARK_WORKLOADS_RESNET_DATA_DEVICE_DECODER_H_
