#include "common/kernels/idle_clock/idle_clock.h"

#include "common/kernels/idle_clock/gpu.h"
#include "common/kernels/launch.h"

namespace trainmark {

void IdleClock::Add(int64_t sign) {
  const gpu::AddTime kernel = {sign, DataAs<int64_t>(total_)};
  if (total_.is_cpu()) return kernel.Run({});
  Launch(total_.device(), 1, kernel, {total_, total_});
}

}  // namespace trainmark
