// Batched JPEG decoding on a GPU, with NVIDIA's nvJPEG library.

#ifndef TRAINMARK_COMMON_DATA_NVJPEG_H_
#define TRAINMARK_COMMON_DATA_NVJPEG_H_

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "torch/types.h"

namespace trainmark {

// Uses the card's hardware decoder if it has one. Only one thread at a time may use an instance.
// nvjpeg.cc implements this class under --config=cuda, and no_nvjpeg.cc otherwise.
class Nvjpeg {
 public:
  // Throws if nvJPEG cannot start. If `device` is a GPU, it must be the current one.
  static std::unique_ptr<Nvjpeg> Create(torch::Device device);

  // Returns nvJPEG's version, or an empty string in a build without CUDA. Needs no GPU.
  static std::string Version();

  virtual ~Nvjpeg() = default;

  // Says, for the log, whether the hardware decoder is in use, and if not, why. Without it the host
  // and ordinary kernels share the work, which is far slower.
  virtual std::string Describe() const = 0;

  // Decodes the contents of `files`. Returns each image as [H, W, 3] uint8, or as an undefined
  // tensor if nvJPEG rejects the file. The work is queued on the current stream, and must have
  // finished before `files` is destroyed or Decode is called again.
  virtual std::vector<torch::Tensor> Decode(std::span<const std::string> files) = 0;
};

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_DATA_NVJPEG_H_
