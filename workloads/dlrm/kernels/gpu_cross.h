#ifndef TRAINMARK_WORKLOADS_DLRM_KERNELS_GPU_CROSS_H_
#define TRAINMARK_WORKLOADS_DLRM_KERNELS_GPU_CROSS_H_

#include <cstdint>

#include "common/kernels/gpu/channels.h"
#include "common/kernels/gpu/kernel.h"
#include "common/kernels/gpu/storage.h"

namespace trainmark::gpu {

// All the element-wise work of backward through one cross layer, x + first * u, whose result has
// the gradient g. As terms for SumStrips, it sums u's gradient, which gives that of the bias.
template <typename T>
struct CrossTerms {
  struct Inputs {
    Pack<T> g;
    Pack<T> first;
    Pack<T> u;
    Pack<T> so_far;
  };

  TM_DEVICE void Sum(const Tiling& tiling, Place place, Sums (&sums)[kPackSize]) const {
    const auto load = [&](int64_t index) {
      return Inputs{g[index], first[index], u[index], is_top ? Pack<T>{} : of_first[index]};
    };
    tiling.ForEachPack(place, load, [&](int64_t index, const Inputs& in) {
      Pack<T> du, total;
      TM_UNROLL
      for (int i = 0; i < kPackSize; ++i) {
        du.Set(i, in.g[i] * in.first[i]);
        sums[i].first += in.g[i] * in.first[i];
        total.Set(i, in.so_far[i] + in.g[i] * in.u[i] + (is_bottom ? in.g[i] : 0));
      }
      of_u[index] = du;
      of_first[index] = total;
      if (copy_of_g != nullptr) copy_of_g[index] = in.g;
    });
  }

  bool is_top;     // Then `of_first` holds nothing yet.
  bool is_bottom;  // Then x is `first`, so g goes there too.
  const Pack<T>* g;
  const Pack<T>* first;
  const Pack<T>* u;
  Pack<T>* of_u;
  Pack<T>* of_first;   // Added up over the layers.
  Pack<T>* copy_of_g;  // May be null.
};

template <typename T>
using CrossBackward = SumStrips<CrossTerms<T>>;

}  // namespace trainmark::gpu

#endif  // TRAINMARK_WORKLOADS_DLRM_KERNELS_GPU_CROSS_H_
