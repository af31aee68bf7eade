#include "workloads/resnet/data/device_decoder.h"

#include <algorithm>

#include "absl/cleanup/cleanup.h"
#include "absl/strings/str_format.h"
#include "common/base/status.h"
#include "common/base/status_macros.h"
#include "common/data/decode.h"
#include "common/data/image_files.h"
#include "common/device/stream.h"
#include "common/kernels/launch.h"
#include "workloads/resnet/kernels/gpu_resize.h"

namespace trainmark::resnet {
namespace {

// `image` is [H, W, 3].
torch::Tensor ApplyOrientation(torch::Tensor image, Orientation orientation) {
  if (orientation.mirror_x) image = image.flip(1);
  if (orientation.mirror_y) image = image.flip(0);
  return (orientation.transpose ? image.transpose(0, 1) : image).contiguous();
}

gpu::ResizeImages::Source SourceOf(const torch::Tensor& image, const CropRegion& crop,
                                   ImageSize size) {
  const auto axis = [](int inputs, double start, double length, int outputs) {
    return gpu::Axis{inputs, static_cast<float>(start), static_cast<float>(length / outputs)};
  };
  return {.pixels = image.const_data_ptr<uint8_t>() + crop.part.top * image.stride(0) +
                    3 * crop.part.left,
          .row_bytes = image.stride(0),
          .rows = axis(crop.part.height, crop.window.top, crop.window.height, size.height),
          .columns = axis(crop.part.width, crop.window.left, crop.window.width, size.width)};
}

}  // namespace

DeviceDecoder::DeviceDecoder(torch::Device device, bool use_nvjpeg, Journal& journal)
    : device_(device), journal_(journal) {
  if (!use_nvjpeg) return;
  for (int lane = 0; lane < kLanes; ++lane) {
    lanes_.push_back(Nvjpeg::Create(device));
    idle_lanes_.push_back(lane);
  }
  description_ = lanes_[0]->Describe();
}

absl::StatusOr<torch::Tensor> DeviceDecoder::Read(
    std::span<const ImageFile> sources, absl::FunctionRef<CropRegion(int64_t, ImageSize)> choose,
    ImageSize size, bool antialias, ExifTag tag) {
  const int64_t count = sources.size();
  torch::Tensor pixels;
  RunOnSideStream(SideStream::kDecoding, device_, [&] {
    pixels = torch::empty({count, size.height, size.width, 3},
                          torch::dtype(torch::kByte).device(device_));
  });
  // Full-size images are large, so only as many are decoded at a time as one launch can resize.
  constexpr int64_t kAtOnce = gpu::ResizeImages::kCapacity;
  for (int64_t first = 0; first < count; first += kAtOnce) {
    TM_ASSIGN_OR_RETURN(const std::vector<torch::Tensor> images,
                        Decode(sources.subspan(first, std::min(kAtOnce, count - first)), tag));
    gpu::ResizeImages resize = {.height = size.height,
                                .width = size.width,
                                .antialias = antialias,
                                .output = pixels[first].data_ptr<uint8_t>()};
    for (size_t i = 0; i < images.size(); ++i) {
      const ImageSize whole = {static_cast<int>(images[i].size(1)),
                               static_cast<int>(images[i].size(0))};
      resize.sources[i] = SourceOf(images[i], choose(first + i, whole), size);
    }
    RunOnSideStream(SideStream::kDecoding, device_, [&] {
      Launch(device_, images.size() * size.height, resize,
             {pixels.narrow(0, first, images.size())});
    });
  }
  return pixels;
}

absl::StatusOr<std::vector<torch::Tensor>> DeviceDecoder::Decode(std::span<const ImageFile> sources,
                                                                 ExifTag tag) {
  std::vector<std::string> files;
  for (const ImageFile& source : sources) {
    TM_ASSIGN_OR_RETURN(files.emplace_back(), ReadImageFile(source));
  }
  std::vector<torch::Tensor> images = DecodeWithNvjpeg(files);
  decoded_ += files.size();
  for (size_t i = 0; i < files.size(); ++i) {
    if (images[i].defined()) {
      // nvJPEG does not apply the EXIF orientation.
      const Orientation orientation = Orientation::Of(files[i]);
      if (tag == ExifTag::kIgnore || !orientation.changes_pixels()) continue;
      RunOnSideStream(SideStream::kDecoding, device_,
                      [&] { images[i] = ApplyOrientation(images[i], orientation); });
      continue;
    }
    absl::StatusOr<Image> image = DecodeImage(files[i], tag);
    TM_RETURN_IF_ERROR(At(sources[i].name, image.status()));
    const torch::Tensor on_host =
        torch::from_blob(image->row(0), {image->size().height, image->size().width, 3},
                         {image->row_bytes(), 3, 1}, torch::kByte);
    RunOnSideStream(SideStream::kDecoding, device_, [&] {
      images[i] = torch::empty(on_host.sizes(), on_host.options().device(device_)).copy_(on_host);
    });
    NoteHostFallback(sources[i].name);
  }
  return images;
}

std::vector<torch::Tensor> DeviceDecoder::DecodeWithNvjpeg(std::span<const std::string> files) {
  std::vector<torch::Tensor> images(files.size());
  if (lanes_.empty()) return images;
  int lane = 0;
  {
    const auto any_idle = [this]()
                              ABSL_SHARED_LOCKS_REQUIRED(mutex_) { return !idle_lanes_.empty(); };
    const absl::MutexLock lock(mutex_, absl::Condition(&any_idle));
    lane = idle_lanes_.back();
    idle_lanes_.pop_back();
  }
  const absl::Cleanup give_back = [&] {
    const absl::MutexLock lock(mutex_);
    idle_lanes_.push_back(lane);
  };
  // Stream lane 0 is reserved for resizing.
  RunOnSideStream(
      SideStream::kDecoding, device_, [&] { images = lanes_[lane]->Decode(files); }, 1 + lane);
  return images;
}

void DeviceDecoder::NoteHostFallback(const std::string& path) {
  const int64_t count = ++decoded_on_host_;
  int64_t round = 1;
  while (round < count) round *= 10;
  if (lanes_.empty() || round != count) return;
  journal_.Say(absl::StrFormat("note: nvJPEG has left %d of %d images to the host, such as %s",
                               count, decoded_.load(), path));
}

}  // namespace trainmark::resnet
