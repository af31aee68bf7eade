#include "common/data/nvjpeg.h"

namespace trainmark {

std::unique_ptr<Nvjpeg> Nvjpeg::Create(torch::Device /*device*/) { return nullptr; }

std::string Nvjpeg::Version() { return ""; }

}  // namespace trainmark
