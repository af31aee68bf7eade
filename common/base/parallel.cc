#include "common/base/parallel.h"

#include <algorithm>
#include <atomic>

// GNU's and LLVM's OpenMP runtimes both export these. Calling them, rather than compiling with
// -fopenmp, shares the threads of whichever runtime LibTorch was built with.
extern "C" void GOMP_parallel(void (*body)(void*), void* data, unsigned threads, unsigned flags);
extern "C" int omp_get_max_threads();

namespace trainmark {

int ThreadCount() { return omp_get_max_threads(); }

void OnEveryThread(absl::FunctionRef<void()> task) {
  GOMP_parallel([](void* data) { (*static_cast<decltype(task)*>(data))(); }, &task,
                /*threads=*/0, /*flags=*/0);
}

void ParallelFor(int64_t count, absl::FunctionRef<void(int64_t)> task) {
  std::atomic<int64_t> next = 0;
  const auto drain = [&] {
    for (int64_t i = next++; i < count; i = next++) task(i);
  };
  if (count <= 1) return drain();
  OnEveryThread(drain);
}

void ParallelForChunks(int64_t size, int64_t chunk,
                       absl::FunctionRef<void(int64_t begin, int64_t end)> task) {
  ParallelFor(DivideRoundingUp(size, chunk),
              [&](int64_t i) { task(i * chunk, std::min(size, (i + 1) * chunk)); });
}

}  // namespace trainmark
