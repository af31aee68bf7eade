// Reads a GPU's health through NVIDIA's management library, which is loaded at run time.

#ifndef TRAINMARK_COMMON_HEALTH_NVML_H_
#define TRAINMARK_COMMON_HEALTH_NVML_H_

#include <memory>
#include <string>

#include "common/formats/json.h"
#include "common/health/card_health.h"

namespace trainmark {

// One card, as NVML sees it. It only reads, and changes no setting.
class NvmlCard {
 public:
  // Returns null if libnvidia-ml.so.1 is missing, cannot start, or does not know the card.
  static std::unique_ptr<NvmlCard> Open(const std::string& uuid);

  NvmlCard(const NvmlCard&) = delete;
  NvmlCard& operator=(const NvmlCard&) = delete;
  ~NvmlCard();

  // The fields `uuid`, `serial`, `vbios` and `driver`. One that NVML does not give is empty.
  const Json& identity() const { return identity_; }

  // Returns the gauges as they are now, and the Xids since the last call. It may take some tens of
  // milliseconds.
  CardHealth Read();

 private:
  NvmlCard(void* device, const std::string& uuid);

  void* const device_;
  void* events_ = nullptr;
  Json identity_;
};

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_HEALTH_NVML_H_
