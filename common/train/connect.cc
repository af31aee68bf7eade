#include "common/train/connect.h"

#include <chrono>

#include "common/base/status.h"

namespace trainmark {

absl::StatusOr<std::unique_ptr<Communicator>> Connect(const Rank& rank, torch::Device device,
                                                      const DistributedConfig& config) {
  const Backend backend = config.backend() == DistributedConfig::gloo   ? Backend::kGloo
                          : config.backend() == DistributedConfig::nccl ? Backend::kNccl
                                                                        : Backend::kAuto;
  if (backend == Backend::kNccl && !device.is_cuda()) {
    return BadInput("distributed.backend=nccl needs a GPU; on a CPU choose auto or gloo");
  }
  const std::chrono::duration<double> timeout(config.timeout_seconds());
  return std::make_unique<Communicator>(
      rank, device, std::chrono::ceil<std::chrono::milliseconds>(timeout), backend);
}

}  // namespace trainmark
