#include "absl/log/absl_log.h"
#include "common/data/nvjpeg.h"

namespace trainmark {

std::unique_ptr<Nvjpeg> Nvjpeg::Create(torch::Device /*device*/) {
  ABSL_LOG(FATAL) << "a program built without CUDA has no nvJPEG";
}

std::string Nvjpeg::Version() { return ""; }

}  // namespace trainmark
