#include "workloads/resnet/nvjpeg.h"

namespace trainmark::resnet {

std::unique_ptr<Nvjpeg> Nvjpeg::Create(torch::Device /*device*/) { return nullptr; }

std::string Nvjpeg::Version() { return ""; }

}  // namespace trainmark::resnet
