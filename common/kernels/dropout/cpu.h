// The vectorised CPU kernel of dropout.h. The width is a multiple of 16.

#ifndef TRAINMARK_COMMON_KERNELS_DROPOUT_CPU_H_
#define TRAINMARK_COMMON_KERNELS_DROPOUT_CPU_H_

#include "common/kernels/dropout/pass.h"

namespace trainmark::cpu {

void Dropout(const DropoutPass& pass, bool bfloat16);

}  // namespace trainmark::cpu

#endif  // TRAINMARK_COMMON_KERNELS_DROPOUT_CPU_H_
