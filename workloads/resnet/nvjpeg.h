#ifndef TRAINMARK_WORKLOADS_RESNET_NVJPEG_H_
#define TRAINMARK_WORKLOADS_RESNET_NVJPEG_H_

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "torch/types.h"

namespace trainmark::resnet {

// Decodes JPEG files with nvJPEG, on the card's decoder unit where it has one. For one thread at a
// time. nvjpeg.cc implements it under --config=cuda, and no_nvjpeg.cc otherwise.
class Nvjpeg {
 public:
  // Throws if nvJPEG cannot start. A GPU must be the current one.
  static std::unique_ptr<Nvjpeg> Create(torch::Device device);

  // Empty in a build without CUDA. Needs no GPU.
  static std::string Version();

  virtual ~Nvjpeg() = default;

  // For people: whether it uses the decoder unit, and if not, why. Without that unit the host and
  // ordinary kernels share the work, which is far slower.
  virtual std::string Describe() const = 0;

  // Returns each image as [H, W, 3] uint8, or undefined if nvJPEG refuses the file. The work is
  // queued on the current stream, and must be done before `files` go or this is called again.
  virtual std::vector<torch::Tensor> Decode(std::span<const std::string> files) = 0;
};

}  // namespace trainmark::resnet

#endif  // TRAINMARK_WORKLOADS_RESNET_NVJPEG_H_
