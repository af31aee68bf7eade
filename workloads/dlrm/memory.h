// What a plan takes of each rank's device.

#ifndef TRAINMARK_WORKLOADS_DLRM_MEMORY_H_
#define TRAINMARK_WORKLOADS_DLRM_MEMORY_H_

#include <cstdint>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "workloads/dlrm/plan.h"
#include "workloads/dlrm/shape.h"

namespace trainmark::dlrm {

struct Demands {
  bool adagrad = false;
  bool copy_for_saves = false;
  bool fused_update = true;
  // Of one rank. Either is 0 if there are none.
  int64_t training_batch = 0;
  int64_t evaluation_batch = 0;
};

// In bytes.
struct Footprint {
  double total() const { return tables + optimizer + layers + step; }

  double tables;
  double optimizer;  // Its state, and the gradients of what is replicated.
  double layers;
  double step;  // An estimate of the activations and of what is exchanged.
  double copy;  // On the host, for saves. It is no part of the total.
};

// One for each rank.
std::vector<Footprint> Footprints(const Shape& shape, const Plan& plan, const Demands& demands);

// A line about the plan, and one for each rank.
std::vector<std::string> Describe(const Plan& plan, const std::vector<Footprint>& footprints);

// Bad input, which says what would help, unless `needed` bytes fit in `capacity`. `owner` is what
// has that capacity, and `copy` is the part of the need that is for saves.
absl::Status CheckFits(double needed, double copy, double capacity, const std::string& owner);

}  // namespace trainmark::dlrm

#endif  // TRAINMARK_WORKLOADS_DLRM_MEMORY_H_
