#include "common/parallel/weight_gatherer.h"

#include <algorithm>
#include <cstdint>
#include <utility>

#include "common/base/parallel.h"

namespace trainmark {
namespace {

// The elements of a matrix's buffer, rounded up so that the next buffer is aligned for cuBLAS.
int64_t BufferSize(const ShardedMatrix& matrix, int ranks) {
  return RoundUp(matrix.rows_per_rank * ranks * matrix.columns(), 128);
}

}  // namespace

WeightGatherer::WeightGatherer(std::span<const Stage> stages, bool share_memory,
                               Communicator& group)
    : stages_(stages), share_memory_(share_memory), group_(group), places_(stages.size()) {
  torch::TensorOptions options;
  std::vector<int64_t> sizes(stages.size());
  int64_t largest_pair = 0;
  for (size_t stage = 0; stage < stages.size(); ++stage) {
    for (const ShardedMatrix& matrix : stages[stage]) {
      sizes[stage] += BufferSize(matrix, group.shard().world_size);
      options = matrix.whole.options();
    }
    if (stage == 0) continue;
    largest_pair = std::max(largest_pair, sizes[stage] + (stage > 1 ? sizes[stage - 1] : 0));
  }
  // Consecutive stages take opposite ends of the shared memory, so they never overlap.
  const torch::Tensor shared = torch::empty(share_memory ? largest_pair : 0, options);
  for (int stage = 0; const int64_t size : sizes) {
    Assign(stage, share_memory && stage > 0
                      ? shared.narrow(0, stage % 2 == 0 ? 0 : largest_pair - size, size)
                      : torch::empty(size, options));
    ++stage;
  }
}

WeightGatherer::~WeightGatherer() {
  for (const Stage& stage : stages_) {
    for (const ShardedMatrix& matrix : stage) matrix.whole.set_data(matrix.whole.new_empty({0}));
  }
}

void WeightGatherer::Assign(int stage, const torch::Tensor& memory) {
  const int ranks = group_.shard().world_size;
  for (int64_t offset = 0; const ShardedMatrix& matrix : stages_[stage]) {
    const torch::Tensor buffer =
        memory.narrow(0, offset, matrix.rows_per_rank * ranks * matrix.columns())
            .view({-1, matrix.columns()});
    places_[stage].buffers.push_back(buffer);
    // `whole` keeps its own version counter, so autograd does not see the buffer being refilled.
    matrix.whole.set_data(buffer.narrow(0, 0, matrix.rows()));
    offset += BufferSize(matrix, ranks);
  }
}

void WeightGatherer::Prefetch(int stage) {
  Place& place = places_.at(stage);
  if (place.requested) return;
  if (share_memory_ && stage > 0) {
    for (int other = 1; other < std::ssize(places_); ++other) {
      if (std::abs(other - stage) > 1) places_[other].requested = false;
    }
  }
  place.requested = true;
  for (auto buffer = place.buffers.begin(); const ShardedMatrix& matrix : stages_[stage]) {
    // This copy also rounds, so the ranks send 16 bits for each weight under mixed precision.
    buffer->narrow(0, group_.shard().rank * matrix.rows_per_rank, matrix.slice.size(0))
        .copy_(matrix.slice.detach());
    place.gathers.push_back(group_.StartAllGather(*buffer++));
  }
}

void WeightGatherer::Fetch(int stage) {
  Prefetch(stage);
  group_.Wait(std::exchange(places_[stage].gathers, {}));
}

void WeightGatherer::Wait() {
  for (Place& place : places_) group_.Wait(std::exchange(place.gathers, {}));
}

void WeightGatherer::Invalidate() {
  Wait();
  for (Place& place : places_) place.requested = false;
}

}  // namespace trainmark
