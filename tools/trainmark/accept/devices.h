// The rules of `trainmark accept` about each device by itself: its raw rates, and whether other
// work takes time from it.

#ifndef TRAINMARK_TOOLS_TRAINMARK_ACCEPT_DEVICES_H_
#define TRAINMARK_TOOLS_TRAINMARK_ACCEPT_DEVICES_H_

#include <string>

#include "tools/trainmark/accept/verdict.h"

namespace trainmark::cli::accept {

// Other work may slow a rank by this fraction.
inline constexpr double kMaxContention = 0.25;

// One of the rates that `probe` measures.
struct RateKind {
  std::string Format(double rate) const;

  const char* key;
  const char* name;
  double floor;  // The share of the published peak that a GPU must reach.
};

// No card reaches its peak. The floors are meant to lie below any healthy card, and above one that
// runs at half its speed.
inline constexpr RateKind kMatrixProduct = {"matrix_product", "matrix products", 0.45};
inline constexpr RateKind kMemory = {"memory", "memory bandwidth", 0.65};
inline constexpr RateKind kHostToDevice = {"host_to_device", "copies from the host", 0.5};
inline constexpr RateKind kDeviceToHost = {"device_to_host", "copies to the host", 0.5};
inline constexpr const RateKind* kRateKinds[] = {&kMatrixProduct, &kMemory, &kHostToDevice,
                                                 &kDeviceToHost};

void JudgeContention(VerdictBuilder& builder);

// A GPU that the driver has lost gets no rank, so no other rule would notice that it is missing.
void CountGpus(VerdictBuilder& builder);

// Compares the rates with the published peaks, the peers and the baseline. Call it after
// JudgeContention.
void JudgeRates(const PeerGroup& group, VerdictBuilder& builder);

}  // namespace trainmark::cli::accept

#endif  // TRAINMARK_TOOLS_TRAINMARK_ACCEPT_DEVICES_H_
