// The GPU kernel of dropout.h. Launch a thread for each pack.

#ifndef TRAINMARK_COMMON_KERNELS_DROPOUT_GPU_H_
#define TRAINMARK_COMMON_KERNELS_DROPOUT_GPU_H_

#include <cstdint>

#include "common/kernels/dropout/pass.h"
#include "common/kernels/gpu/kernel.h"
#include "common/kernels/gpu/storage.h"

namespace trainmark::gpu {

template <typename T>
struct DropValues {
  TM_DEVICE void Run(ThreadIndex place) const {
    const int packs = pass.width / kPackSize;
    const int64_t pack = int64_t{place.block} * kThreads + place.thread;
    if (pack >= pass.rows * packs) return;
    const int64_t row = pack / packs;
    const uint32_t first = MixBits(pass.keys[row] ^ pass.salt) + (pack - row * packs) * kPackSize;
    Pack<T> values = Packs<T>(pass.input)[pack];
    TM_UNROLL
    for (int i = 0; i < kPackSize; ++i) {
      values.Set(i, values[i] * (MixBits(first + i) < pass.threshold ? 0 : pass.factor));
    }
    Packs<T>(pass.output)[pack] = values;
  }

  DropoutPass pass;
};

}  // namespace trainmark::gpu

#endif  // TRAINMARK_COMMON_KERNELS_DROPOUT_GPU_H_
