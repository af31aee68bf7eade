// The cost of GPU work, in counts that do not depend on the card. MeasureCost (cost_meter.h) fills
// in these tables.

#ifndef TRAINMARK_COMMON_DEVICE_COST_H_
#define TRAINMARK_COMMON_DEVICE_COST_H_

#include <map>
#include <string>

namespace trainmark {

// The counts are real numbers, since they may be extrapolated.
struct Cost {
  void Add(const Cost& other, double times = 1) {
    flops += times * other.flops;
    bytes += times * other.bytes;
    launches += times * other.launches;
    host_waits += times * other.host_waits;
  }

  // Floating-point operations in matrix products, convolutions and attention. A multiply-add counts
  // as two.
  double flops = 0;
  // Bytes read from and written to device memory, assuming that each launch passes over its tensors
  // once and gets no cache hits.
  double bytes = 0;
  double launches = 0;
  double host_waits = 0;
};

struct CostTable {
  void Add(const CostTable& other, double times) {
    for (const auto& [name, cost] : other.operators) operators[name].Add(cost, times);
    for (const auto& [name, cost] : other.collectives) collectives[name].Add(cost, times);
  }

  // Returns the sum over `operators`. Collectives are not included.
  Cost Total() const {
    Cost total;
    for (const auto& [name, cost] : operators) total.Add(cost);
    return total;
  }

  // Keyed by the name of a LibTorch operator, such as "addmm", or of one of our kernels.
  std::map<std::string, Cost> operators;
  // Keyed by the name of the collective. `bytes` is what this rank passes in, and `launches` is the
  // number of calls.
  std::map<std::string, Cost> collectives;
};

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_DEVICE_COST_H_
