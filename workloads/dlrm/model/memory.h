// Estimates how much memory a ShardingPlan needs on each rank, so that a plan that cannot fit is
// refused before the tables are allocated.

#ifndef TRAINMARK_WORKLOADS_DLRM_MODEL_MEMORY_H_
#define TRAINMARK_WORKLOADS_DLRM_MODEL_MEMORY_H_

#include <cstdint>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "workloads/dlrm/model/plan.h"
#include "workloads/dlrm/model/shape.h"

namespace trainmark::dlrm {

struct MemoryOptions {
  bool adagrad = false;
  bool copy_for_saves = false;
  bool fused_update = true;
  // Samples per rank in one pass. A size is 0 if the command does not train, or does not evaluate.
  int64_t training_batch = 0;
  int64_t evaluation_batch = 0;
};

// One rank's memory, in bytes.
struct Footprint {
  double total() const { return tables + optimizer + layers + step; }

  double tables;
  double optimizer;  // Optimizer state, and the gradients of replicated parameters.
  double layers;
  double step;       // An estimate for activations and all-to-all buffers.
  double host_copy;  // The copy that a checkpoint makes on the host. Not part of total().
};

// Returns one footprint per rank.
std::vector<Footprint> Footprints(const Shape& shape, const ShardingPlan& plan,
                                  const MemoryOptions& options);

// Returns lines for the log: one about the plan, and then one per rank.
std::vector<std::string> Describe(const ShardingPlan& plan,
                                  const std::vector<Footprint>& footprints);

// Returns bad input that suggests a remedy if `needed` bytes exceed `capacity`. `owner` names the
// host or GPU in the message, and `host_copy` is the part of `needed` that is for checkpoints.
absl::Status CheckFits(double needed, double host_copy, double capacity, const std::string& owner);

}  // namespace trainmark::dlrm

#endif  // TRAINMARK_WORKLOADS_DLRM_MODEL_MEMORY_H_
