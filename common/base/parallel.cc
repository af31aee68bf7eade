#include "common/base/parallel.h"

#include <pmmintrin.h>

#include <algorithm>
#include <atomic>

// GNU's and LLVM's OpenMP runtimes both export these. Calling them, rather than compiling with
// -fopenmp, shares the threads of whichever runtime LibTorch was built with.
extern "C" void GOMP_parallel(void (*body)(void*), void* data, unsigned threads, unsigned flags);
extern "C" int omp_get_max_threads();

namespace trainmark {

int ThreadCount() { return omp_get_max_threads(); }

void ParallelFor(int64_t count, absl::FunctionRef<void(int64_t)> task) {
  std::atomic<int64_t> next = 0;
  auto drain = [&] {
    for (int64_t i = next++; i < count; i = next++) task(i);
  };
  if (count <= 1) return drain();
  GOMP_parallel([](void* data) { (*static_cast<decltype(drain)*>(data))(); }, &drain,
                /*threads=*/0, /*flags=*/0);
}

void ParallelForChunks(int64_t size, int64_t chunk,
                       absl::FunctionRef<void(int64_t begin, int64_t end)> task) {
  ParallelFor(DivideRoundingUp(size, chunk),
              [&](int64_t i) { task(i * chunk, std::min(size, (i + 1) * chunk)); });
}

void FlushSubnormalsToZero() {
  const auto flush = [](void* /*data*/) {
    _MM_SET_FLUSH_ZERO_MODE(_MM_FLUSH_ZERO_ON);
    _MM_SET_DENORMALS_ZERO_MODE(_MM_DENORMALS_ZERO_ON);
  };
  // LLVM's runtime restores the calling thread's mode when a parallel region ends.
  flush(nullptr);
  GOMP_parallel(flush, /*data=*/nullptr, /*threads=*/0, /*flags=*/0);
}

}  // namespace trainmark
