// AdamW and the moving average, as the CPU's and the GPU's code see them. adamw.h has the formulas.

#ifndef TRAINMARK_WORKLOADS_VIDEO_KERNELS_ADAMW_RULE_H_
#define TRAINMARK_WORKLOADS_VIDEO_KERNELS_ADAMW_RULE_H_

#include <cstdint>

namespace trainmark::video {

// One parameter, with its values in one order throughout.
struct AdamSlot {
  int64_t size;
  const float* gradient;
  float* weight;
  float* first;
  float* second;
  float* average;
  uint16_t* rounded;  // The weight in 16 bits, or null. Only a GPU has it.
};

struct AdamFactors {
  float gradient_scale;
  float first_gain;    // 1 - beta1
  float second_gain;   // 1 - beta2
  float kept;          // 1 - rate * weight decay
  float stride;        // The rate over the first moment's bias correction,
  float epsilon;       // both of these times the root of the second's.
  float average_gain;  // 1 - its decay
};

}  // namespace trainmark::video

#endif  // TRAINMARK_WORKLOADS_VIDEO_KERNELS_ADAMW_RULE_H_
