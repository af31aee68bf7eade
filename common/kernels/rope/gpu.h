// The GPU kernel of rope.h, for both directions. Launch a thread for each pair of packs in `qkv`.

#ifndef TRAINMARK_COMMON_KERNELS_ROPE_GPU_H_
#define TRAINMARK_COMMON_KERNELS_ROPE_GPU_H_

#include <cstdint>

#include "common/kernels/gpu/kernel.h"
#include "common/kernels/gpu/storage.h"
#include "common/kernels/rope/pass.h"

namespace trainmark::gpu {

template <typename T>
struct RotateHeads {
  TM_DEVICE void Run(ThreadIndex place) const {
    const int half = pass.width / 2 / kPackSize;  // In packs, like the other offsets.
    const int64_t index = int64_t{place.block} * kThreads + place.thread;
    const int64_t token = index / (pass.heads() * half);
    if (token >= pass.tokens) return;
    const int within_token = index - token * pass.heads() * half;
    const int pack = within_token % half;
    const RopePass::Route route = pass.RouteOf(token, within_token / half);
    const Pack<T>* from = Packs<T>(route.from) + route.from_index / kPackSize + pack;
    Pack<T> first = from[0];
    Pack<T> second = from[half];
    if (route.rotates) {
      const Pack<float>* rotation =
          Packs<float>(pass.rotations) + token % pass.length * 2 * half + pack;
      const Pack<float> cosines = rotation[0];
      const Pack<float> sines = rotation[half];
      TM_UNROLL
      for (int i = 0; i < kPackSize; ++i) {
        const float x = first[i];
        const float y = second[i];
        const float sine = pass.backward ? -sines[i] : sines[i];
        first.Set(i, x * cosines[i] - y * sine);
        second.Set(i, y * cosines[i] + x * sine);
      }
    }
    Pack<T>* to = Packs<T>(route.to) + route.to_index / kPackSize + pack;
    to[0] = first;
    to[half] = second;
  }

  RopePass pass;
};

}  // namespace trainmark::gpu

#endif  // TRAINMARK_COMMON_KERNELS_ROPE_GPU_H_
