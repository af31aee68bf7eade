// The plain structs that the CPU and GPU kernels of AdamW share. adamw.h has the formulas.

#ifndef TRAINMARK_COMMON_KERNELS_ADAMW_SLOT_H_
#define TRAINMARK_COMMON_KERNELS_ADAMW_SLOT_H_

#include <cstdint>

namespace trainmark {

// The arrays of one parameter. Each has `size` elements, in the same order.
struct AdamSlot {
  int64_t size;
  const float* gradient;
  float* weight;
  float* first_moment;
  float* second_moment;

  uint16_t* rounded;  // The weight in 16 bits, or null. Only the GPU kernel writes it.
};

struct AdamFactors {
  float gradient_scale;
  float first_gain;    // 1 - beta1
  float second_gain;   // 1 - beta2
  float decay_factor;  // 1 - rate * weight decay
  float step_size;     // rate * sqrt(1 - beta2^n) / (1 - beta1^n)
  float epsilon;       // AdamStep::epsilon * sqrt(1 - beta2^n)
};

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_KERNELS_ADAMW_SLOT_H_
