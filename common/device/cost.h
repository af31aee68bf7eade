// What work costs a GPU, in counts that do not depend on the card.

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

  // Of matrix products, convolutions and attention, with two for each multiply-add.
  double flops = 0;
  // Read from and written to the device's memory, if each launch passes over its tensors once and
  // finds none of them in the cache.
  double bytes = 0;
  double launches = 0;
  double host_waits = 0;
};

struct CostTable {
  void Add(const CostTable& other, double times) {
    for (const auto& [name, cost] : other.operators) operators[name].Add(cost, times);
    for (const auto& [name, cost] : other.collectives) collectives[name].Add(cost, times);
  }

  // Of the operators.
  Cost Total() const {
    Cost total;
    for (const auto& [name, cost] : operators) total.Add(cost);
    return total;
  }

  // LibTorch's under their own names, such as "addmm", and our kernels under theirs.
  std::map<std::string, Cost> operators;
  // `bytes` is what this rank hands to the collectives of that name, and `launches` their number.
  std::map<std::string, Cost> collectives;
};

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_DEVICE_COST_H_
