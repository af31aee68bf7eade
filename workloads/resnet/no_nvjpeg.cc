#include "workloads/resnet/nvjpeg.h"

#include "absl/log/absl_log.h"

namespace trainmark::resnet {

std::unique_ptr<Nvjpeg> Nvjpeg::Create(torch::Device /*device*/) {
  ABSL_LOG(FATAL) << "a program built without CUDA has no nvJPEG";
}

std::string Nvjpeg::Version() { return ""; }

}  // namespace trainmark::resnet
