// Parallel loops on LibTorch's OpenMP threads, for code that does not itself depend on LibTorch.

#ifndef TRAINMARK_COMMON_BASE_PARALLEL_H_
#define TRAINMARK_COMMON_BASE_PARALLEL_H_

#include <cstdint>

#include "absl/functional/function_ref.h"

namespace trainmark {

// The number of threads that ParallelFor uses. It equals LibTorch's number of intra-op threads.
int ThreadCount();

// Calls `task` once on each of those threads, of which the calling thread is one.
void OnEveryThread(absl::FunctionRef<void()> task);

// Calls `task(i)` once for each i in [0, count), on LibTorch's OpenMP threads, and returns when all
// are done. A thread takes the next index when it is free, so a result must not depend on which
// thread ran a task. Tasks must not throw.
void ParallelFor(int64_t count, absl::FunctionRef<void(int64_t)> task);

// Splits [0, size) into ranges of `chunk` indices, of which the last may be shorter, and calls
// `task` on the ranges in parallel.
void ParallelForChunks(int64_t size, int64_t chunk,
                       absl::FunctionRef<void(int64_t begin, int64_t end)> task);

constexpr int64_t DivideRoundingUp(int64_t size, int64_t unit) { return (size + unit - 1) / unit; }
constexpr int64_t RoundUp(int64_t size, int64_t unit) {
  return DivideRoundingUp(size, unit) * unit;
}

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_BASE_PARALLEL_H_
