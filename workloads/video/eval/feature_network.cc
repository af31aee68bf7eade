#include "workloads/video/eval/feature_network.h"

#include "absl/strings/ascii.h"
#include "c10/core/impl/LocalDispatchKeySet.h"
#include "common/base/exceptions.h"
#include "common/base/mapped_file.h"
#include "common/base/sha256.h"
#include "common/base/status.h"
#include "common/base/status_macros.h"
#include "torch/csrc/jit/python/update_graph_executor_opt.h"
#include "torch/csrc/jit/runtime/graph_executor.h"
#include "torch/csrc/jit/serialization/import.h"

namespace trainmark::video {
namespace {

torch::Tensor Run(torch::jit::Module module, const torch::Tensor& pixels) {
  const torch::NoGradGuard no_grad;
  const c10::impl::ExcludeDispatchKeyGuard no_autocast(c10::autocast_dispatch_keyset);
  // With optimization on, TorchScript would recompile the module for each batch size.
  const torch::jit::GraphOptimizerEnabledGuard no_graph_optimization(false);
  return module.forward({pixels.movedim(-1, 1).contiguous() / 255.0}).toTensor();
}

}  // namespace

absl::StatusOr<FeatureNetwork> LoadFeatureNetwork(const Path& file, const torch::Tensor& example) {
  TM_ASSIGN_OR_RETURN(const MappedFile bytes, MappedFile::Open(file));
  const auto module = CatchExceptions([&]() -> absl::StatusOr<torch::jit::Module> {
    torch::jit::Module loaded = torch::jit::load(file.string(), example.device());
    loaded.eval();
    return loaded;
  });
  if (!module.ok()) {
    const std::string_view cause = module.status().message();
    return BadInput("%s is no TorchScript module; save one with torch.jit.trace (%s)",
                    file.string(), cause.substr(0, cause.find_first_of(".\n")));
  }
  const auto trial =
      CatchExceptions([&]() -> absl::StatusOr<torch::Tensor> { return Run(*module, example); });
  const std::string input = c10::str(example.movedim(-1, 1).sizes());
  if (!trial.ok()) {
    const std::string_view cause = absl::StripAsciiWhitespace(trial.status().message());
    return BadInput("%s fails on an input of %s: %s", file.string(), input,
                    cause.substr(cause.rfind('\n') + 1));
  }
  constexpr int64_t kMaxFeatures = 8192;  // At this width a covariance takes 512 MiB.
  if (trial->dim() != 2 || trial->size(0) != example.size(0) || trial->size(1) == 0 ||
      trial->size(1) > kMaxFeatures) {
    return BadInput("%s turns %s into %s, and must give a row of 1 to %d features for each",
                    file.string(), input, c10::str(trial->sizes()), kMaxFeatures);
  }
  return FeatureNetwork{std::bind_front(Run, *module), trial->size(1),
                        Sha256().Add(bytes.contents()).Finish()};
}

}  // namespace trainmark::video
