// The GPU kernel for the backward pass of CrossNetwork. See interaction.h.

#ifndef TRAINMARK_WORKLOADS_DLRM_KERNELS_GPU_CROSS_H_
#define TRAINMARK_WORKLOADS_DLRM_KERNELS_GPU_CROSS_H_

#include <cstdint>

#include "common/kernels/gpu/channels.h"
#include "common/kernels/gpu/kernel.h"
#include "common/kernels/gpu/storage.h"

namespace trainmark::gpu {

// All the element-wise work in the backward pass of one cross layer, x + x0 * u, where g is the
// gradient of the layer's output. SumStrips also sums u's gradient over the batch, which gives the
// gradient of the bias.
template <typename T>
struct CrossTerms {
  struct Inputs {
    Pack<T> g;
    Pack<T> x0;
    Pack<T> u;
    Pack<T> grad_x0_so_far;
  };

  TM_DEVICE void Sum(const Tiling& tiling, ThreadIndex place, Sums (&sums)[kPackSize]) const {
    const auto load = [&](int64_t index) {
      return Inputs{g[index], x0[index], u[index], is_top ? Pack<T>{} : grad_x0[index]};
    };
    tiling.ForEachPack(place, load, [&](int64_t index, const Inputs& in) {
      Pack<T> du, total;
      TM_UNROLL
      for (int i = 0; i < kPackSize; ++i) {
        du.Set(i, in.g[i] * in.x0[i]);
        sums[i].first += in.g[i] * in.x0[i];
        total.Set(i, in.grad_x0_so_far[i] + in.g[i] * in.u[i] + (is_bottom ? in.g[i] : 0));
      }
      grad_u[index] = du;
      grad_x0[index] = total;
      if (copy_of_g != nullptr) copy_of_g[index] = in.g;
    });
  }

  bool is_top;     // In the top layer, `grad_x0` is not yet initialized.
  bool is_bottom;  // In the bottom layer x is x0, so g is also added to `grad_x0`.
  const Pack<T>* g;
  const Pack<T>* x0;
  const Pack<T>* u;
  Pack<T>* grad_u;
  Pack<T>* grad_x0;    // Accumulated over the layers.
  Pack<T>* copy_of_g;  // May be null.
};

template <typename T>
using CrossBackward = SumStrips<CrossTerms<T>>;

}  // namespace trainmark::gpu

#endif  // TRAINMARK_WORKLOADS_DLRM_KERNELS_GPU_CROSS_H_
