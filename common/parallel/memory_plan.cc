#include "common/parallel/memory_plan.h"

#include <algorithm>
#include <numeric>

namespace trainmark {
namespace {

constexpr double kFloatBytes = sizeof(float);

// Returns the parameters in the largest `count` consecutive blocks.
double LargestRun(const std::vector<int64_t>& blocks, int count) {
  int64_t largest = 0;
  for (auto first = blocks.begin(); first != blocks.end(); ++first) {
    const auto end = first + std::min<int64_t>(count, blocks.end() - first);
    largest = std::max(largest, std::reduce(first, end));
  }
  return largest;
}

}  // namespace

int64_t ModelSize::parameters() const {
  return std::reduce(blocks.begin(), blocks.end()) + every_block + replicated;
}

DeviceMemory PlanMemory(const ModelSize& model, const PassShape& pass, Sharding::Mode mode,
                        int group_size) {
  const bool sharded = mode != Sharding::none;
  const double matrices = model.parameters() - model.replicated;
  const bool frozen = model.matrices_are_frozen;
  const double own_matrices = matrices / (sharded ? group_size : 1);
  const double trained = kFloatBytes * (model.replicated + (frozen ? 0 : own_matrices));
  const double one_block = std::max<double>(LargestRun(model.blocks, 1), model.every_block);
  const double two_blocks = model.every_block + LargestRun(model.blocks, 2);

  DeviceMemory memory = {.weights = trained + (frozen ? pass.value_bytes * own_matrices : 0),
                         .activations = model.activation_bytes};
  if (sharded || (pass.value_bytes < kFloatBytes && !frozen)) {
    memory.buffers = pass.value_bytes * (mode == Sharding::full ? two_blocks : matrices);
  }
  // Gloo's all-gather works on a copy.
  if (sharded && !pass.on_gpu) memory.buffers += pass.value_bytes * one_block;
  const double gathered_average = sharded && model.has_average ? pass.value_bytes * matrices : 0;
  if (!pass.has_backward) {
    memory.buffers = std::max(memory.buffers, gathered_average);
    return memory;
  }
  memory.gradients = trained;
  memory.optimizer = (model.optimizer_values + model.has_average) * trained;
  if (frozen) return memory;
  memory.buffers += kFloatBytes * (sharded ? two_blocks : model.every_block + one_block);
  // The average is gathered only for evaluation, when the training pass's memory is free. On a GPU,
  // a captured graph keeps that memory.
  memory.activations = pass.on_gpu ? memory.activations + gathered_average
                                   : std::max(memory.activations, gathered_average);
  return memory;
}

}  // namespace trainmark
