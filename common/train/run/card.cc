#include "common/train/run/card.h"

#include <utility>

#include "absl/strings/str_cat.h"
#include "common/device/cuda.h"
#include "common/device/fast_path.h"
#include "common/health/nvml.h"

namespace trainmark {

std::unique_ptr<CardMonitor> MonitorCard(const Runtime& runtime) {
  if (!ActsAsGpu(runtime.device)) return nullptr;
  std::unique_ptr<NvmlCard> card = NvmlCard::Open(
      runtime.device.is_cuda() ? cuda::CardUuid(runtime.device)
                               : absl::StrCat("GPU-emulated-", runtime.communicator.shard().rank));
  return card ? std::make_unique<CardMonitor>(std::move(card)) : nullptr;
}

}  // namespace trainmark
